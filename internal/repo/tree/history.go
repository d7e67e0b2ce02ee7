package tree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/dojo/dojo/internal/repo/git"
)

// Why a tree has no history to consult. Each reads as the end of a sentence.
var (
	ErrShallow   = errors.New("this is a shallow clone: run `git fetch --unshallow`")
	ErrNoCommits = errors.New("there are no commits yet: make one with `git commit`")
	ErrTreeless  = errors.New("this partial clone lacks the trees of old commits: run `git fetch --refetch --filter=blob:none`")
)

// NoHistory reports whether err says that there is no history to consult,
// which is a reason to skip work and not to fail.
func NoHistory(err error) bool {
	return errors.Is(err, ErrShallow) || errors.Is(err, ErrNoCommits) || errors.Is(err, ErrTreeless)
}

// An Event is one commit's change to one file.
type Event struct {
	// Commit is empty for a change that is staged and not yet committed.
	Commit string
	Path   string
	// Old and New are blobs. One is empty where the file is added or removed.
	Old, New string
	// Order is greater for a commit than for its ancestors.
	Order int
}

// A History is the past of a tree. It is safe for concurrent use.
type History struct {
	tree *Tree
	// log holds the commits, and staged the removals that wait in the index.
	log, staged *changeLog
}

// HistoryErr returns the reason, known without reading it, that the tree has no history.
func (t *Tree) HistoryErr() error {
	switch {
	case t.Commit == "":
		return ErrNoCommits
	case t.source.repo.Shallow:
		return ErrShallow
	}
	return nil
}

// History returns the tree's past, or an error for which [NoHistory] may hold.
// The first call on a [Source] walks every commit, so ask only with a question in hand.
func (t *Tree) History(ctx context.Context) (*History, error) {
	if err := t.HistoryErr(); err != nil {
		return nil, err
	}
	return Once(t, "history", func() (*History, error) {
		log, err := t.source.log(ctx, t.Commit)
		if err != nil {
			return nil, err
		}
		removed, err := t.stagedRemovals(ctx)
		if err != nil {
			return nil, err
		}
		staged, err := new(changeLog).extend("", log.commits(), func(visit func(string, git.Change)) error {
			for _, f := range removed {
				if !t.Has(f.Path) {
					visit("", git.Change{Old: f, New: File{Path: f.Path, Mode: git.ModeAbsent}})
				}
			}
			return nil
		})
		return &History{t, log, staged}, err
	})
}

// stagedRemovals lists the files of the tree's commit that its index lacks.
func (t *Tree) stagedRemovals(ctx context.Context) ([]File, error) {
	if t.index == nil {
		return nil, nil
	}
	names := make([]string, len(t.indexed))
	for i, f := range t.indexed {
		names[i] = f.Path
	}
	return keep(t.source, fmt.Sprint("staged-removals ", xxhash.Sum64(git.Join(names))), t.Commit, func() ([]File, error) {
		head, err := t.source.Commit(ctx, t.Commit)
		if err != nil {
			return nil, err
		}
		return without(head.files, names), nil
	})
}

// events lists what happened to a file, oldest first.
func (h *History) events(name string) (events []Event) {
	for _, log := range []*changeLog{h.log, h.staged} {
		for _, i := range log.between(name, name+"\x00") {
			events = append(events, log.event(i))
		}
	}
	return events
}

// Alongside lists the events of e's commit.
func (h *History) Alongside(e Event) (events []Event) {
	log := h.log
	if e.Commit == "" {
		log, e.Order = h.staged, h.log.commits()+1
	}
	for i, _ := slices.BinarySearch(log.Orders, e.Order); i < len(log.Orders) && log.Orders[i] == e.Order; i++ {
		events = append(events, log.event(i))
	}
	return events
}

// Removal returns the event that removed a file, or the last file of a
// directory, if git once tracked the path and the tree has nothing there.
func (h *History) Removal(name string) (Event, bool) {
	if !h.log.mayHaveRemoved(name) && !h.staged.mayHaveRemoved(name) || h.tree.Has(name) || h.tree.IsDir(name) {
		return Event{}, false
	}
	for _, span := range [][2]string{{name, name + "\x00"}, {name + "/", name + "0"}} { // '0' follows '/'
		for _, log := range []*changeLog{h.staged, h.log} {
			last := -1
			for _, i := range log.between(span[0], span[1]) {
				if i > last && log.event(i).New == "" {
					last = i
				}
			}
			if last >= 0 {
				return log.event(last), true
			}
		}
	}
	return Event{}, false
}

// Cited reports whether a file held some text just before an event, which shows
// that the text was written about things as they were then.
func (h *History) Cited(ctx context.Context, e Event, file, text string) (bool, error) {
	cited := func() (bool, error) {
		before, err := h.before(ctx, e)
		if err != nil || !before.Has(file) {
			return false, err
		}
		content, err := before.Read(ctx, file)
		return bytes.Contains(content, []byte(text)), err
	}
	found, err := keep(h.tree.source, "cited "+e.Commit+" "+file+"\x00"+text, cmp.Or(e.Commit, h.tree.Commit), cited)
	if Unreadable(err) {
		return false, nil
	}
	return found, err
}

// before returns the tree as it stood before a change or a removal.
func (h *History) before(ctx context.Context, e Event) (*Tree, error) {
	return Once(h.tree, "before "+e.Commit, func() (*Tree, error) {
		s := h.tree.source
		if e.Commit == "" {
			return s.Commit(ctx, h.tree.Commit)
		}
		parent, err := s.repo.Resolve(ctx, e.Commit+"^")
		if err != nil {
			return nil, err
		}
		return s.Commit(ctx, parent)
	})
}
