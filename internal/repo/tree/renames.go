package tree

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
)

// A Move says where a file or directory is now, and which commit first took it
// away. The zero Move says that history does not know.
type Move struct {
	To     string
	Commit string // empty for a move that is not committed yet
}

// Successor follows a removed file or directory through git's renames to the
// place that it has in the tree.
func (h *History) Successor(ctx context.Context, name string) (Move, error) {
	first, ok := h.Removal(name)
	if !ok {
		return Move{}, nil
	}
	for e := first; ; {
		moves, err := h.moves(ctx, e)
		if err != nil {
			return Move{}, err
		}
		isFile := e.Path == name
		if isFile {
			name = moves[name]
		} else {
			name = movedDir(moves, h.Alongside(e), name)
		}
		next, ok := h.Removal(name)
		if isFile {
			// What is at the new path today may be another file, if this one left it again.
			events := h.events(name)
			i := slices.IndexFunc(events, func(later Event) bool { return later.New == "" && later.Order > e.Order })
			ok = i >= 0
			if ok {
				next = events[i]
			}
		}
		switch {
		case ok && next.Order > e.Order:
			e = next
		case h.tree.Has(name) || h.tree.IsDir(name):
			return Move{name, first.Commit}, nil
		default:
			return Move{}, nil
		}
	}
}

// movedDir returns the directory to which two thirds or more of dir's files moved, or "".
// If dir had files of its own and none went there, only its subdirectories moved.
func movedDir(moves map[string]string, events []Event, dir string) string {
	votes, files := map[string]int{}, 0
	ownWentTo := map[string]bool{}
	for _, e := range events {
		if rest, ok := strings.CutPrefix(e.Path, dir+"/"); ok {
			files++
			if moves[e.Path] != "" && !strings.Contains(rest, "/") {
				ownWentTo[path.Dir(moves[e.Path])] = true
			}
			if to, ok := strings.CutSuffix(moves[e.Path], "/"+rest); ok {
				votes[to]++
			}
		}
	}
	for to, n := range votes {
		if 3*n >= 2*files && (len(ownWentTo) == 0 || ownWentTo[to] || path.Base(to) == path.Base(dir)) {
			return to
		}
	}
	return ""
}

// origin returns the path from which an event's file was renamed, or "".
func (h *History) origin(ctx context.Context, e Event) (string, error) {
	if e.Old != "" || !slices.ContainsFunc(h.Alongside(e), func(other Event) bool { return other.New == "" }) {
		return "", nil
	}
	moves, err := h.moves(ctx, e)
	for from, to := range moves {
		if to == e.Path {
			return from, nil
		}
	}
	return "", err
}

// moves maps old paths to new for the files that e's commit renamed.
func (h *History) moves(ctx context.Context, e Event) (map[string]string, error) {
	if e.Commit == "" {
		return Once(h.tree, "moves", func() (map[string]string, error) { return h.stagedMoves(ctx) })
	}
	s := h.tree.source
	find := func(exact bool) (map[string]string, error) {
		changes, err := s.repo.Moves(ctx, e.Commit, exact)
		return unambiguous(changes, h.Alongside(e)), err
	}
	return remember(&s.memo, "moves\x00"+e.Commit, func() (map[string]string, error) {
		moves, err := keep(s, "moves", e.Commit, func() (map[string]string, error) { return find(false) })
		if err != nil && s.partial(ctx) {
			return find(true) // not kept, since a fetch may bring the blobs
		}
		return moves, err
	})
}

// stagedMoves pairs the files that left the working tree with new ones of the same content.
func (h *History) stagedMoves(ctx context.Context) (map[string]string, error) {
	head, err := h.before(ctx, Event{})
	if err != nil {
		return nil, err
	}
	added := map[string][]File{}
	for _, f := range h.tree.files {
		if !head.Has(f.Path) {
			added[f.Object] = append(added[f.Object], f)
		}
	}
	var changes []git.Change
	removals := h.Alongside(Event{})
	for _, e := range removals {
		if twins := added[e.Old]; len(twins) == 1 {
			changes = append(changes, git.Change{Old: File{Path: e.Path, Object: e.Old}, New: twins[0]})
		}
	}
	return unambiguous(changes, removals), nil
}

// unambiguous drops the renames that git had to guess. It pairs off identical
// files arbitrarily, so such a pair stands only if its names set it apart.
func unambiguous(renames []git.Change, events []Event) map[string]string {
	copies := map[string][]string{}
	for _, e := range events {
		if e.New == "" {
			copies[e.Old] = append(copies[e.Old], e.Path)
		}
	}
	moves := map[string]string{}
	for _, c := range renames {
		own := sharedTail(c.Old.Path, c.New.Path)
		rival := func(other string) bool { return other != c.Old.Path && sharedTail(other, c.New.Path) >= own }
		if !slices.ContainsFunc(copies[c.Old.Object], rival) {
			moves[c.Old.Path] = c.New.Path
		}
	}
	return moves
}

// sharedTail counts the names that two paths end in alike.
func sharedTail(a, b string) int {
	n := 0
	for ; a != "." && path.Base(a) == path.Base(b); a, b = path.Dir(a), path.Dir(b) {
		n++
	}
	return n
}

// Lineage lists the changes to a document, newest first, back through its renames to its creation.
func (h *History) Lineage(ctx context.Context, name string) ([]Event, error) {
	var events []Event
	for name != "" {
		from := ""
		for _, e := range slices.Backward(h.events(name)) {
			if e.New == "" || len(events) > 0 && e.Order >= events[len(events)-1].Order {
				continue
			}
			events = append(events, e)
			if e.Old != "" {
				continue
			}
			var err error
			if from, err = h.origin(ctx, e); err != nil {
				return nil, err
			}
			break
		}
		name = from
	}
	return events, nil
}
