package impllink

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A stale path is one that a passage cites and git no longer tracks.
type stale struct {
	text    string // as written
	start   int
	passage passage
	from    string // the directory that text starts from
	removal tree.Event
}

func (s stale) key() string { return "path " + s.text }

// gone returns the path from the root. It runs for every word with a slash, so it cleans only those that need it.
func (s stale) gone() string {
	switch {
	case strings.ContainsAny(s.text[:1]+s.text[len(s.text)-1:], "./") || strings.Contains(s.text, "./") || strings.Contains(s.text, "//"):
		return path.Join(s.from, s.text)
	case s.from == ".":
		return s.text
	}
	return s.from + "/" + s.text
}

// origins lists the directories that a path written in a file may start from, nearest first.
func origins(file, text string) []string {
	if path.IsAbs(text) {
		return []string{"."}
	}
	dirs := []string{path.Dir(file)}
	for dir := dirs[0]; dir != "." && !strings.HasPrefix(text, "../"); {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// locate returns what a path written in a file names in a tree, or "".
func locate(t *tree.Tree, file, text string) string {
	for _, dir := range origins(file, text) {
		if name := path.Join(dir, text); t.Has(name) || t.IsDir(name) || t.Opaque(name) {
			return name
		}
	}
	return ""
}

// pathWords lists the words of a file, comment or not, that could be paths.
func pathWords(ctx context.Context, t *tree.Tree, file string) ([]string, error) {
	return tree.Derive(ctx, t, file, "paths", func(src []byte) ([]string, error) {
		var words []string
		for _, word := range paths(string(src)) {
			words = append(words, strings.Clone(word))
		}
		slices.Sort(words)
		return slices.Compact(words), nil
	})
}

// staleIn finds the stale paths in a file. It parses the file only if one of its words is a path that has been removed.
func staleIn(ctx context.Context, t *tree.Tree, file string) ([]stale, error) {
	words, err := pathWords(ctx, t, file)
	if err != nil {
		return nil, err
	}
	suspects, home := map[string]stale{}, path.Dir(file)
	for _, word := range words {
		s, ok, err := suspect(ctx, t, file, home, word)
		if err != nil {
			return nil, err
		}
		if ok {
			suspects[word] = s
		}
	}
	if len(suspects) == 0 {
		return nil, nil
	}
	refs, err := references(ctx, t, file)
	if err != nil {
		return nil, err
	}
	all, err := passages(ctx, t, file)
	var found []stale
	for _, p := range all {
		for at, word := range paths(p.text) {
			s, ok := suspects[word]
			if !ok || !p.claims(at, word) {
				continue
			}
			s.start, s.passage = p.start+at, p
			// A marker or a reference has a finding of its own.
			if !slices.ContainsFunc(refs, func(r markdown.Link) bool { return r.Start <= s.start && s.start < r.End }) {
				found = append(found, s)
			}
		}
	}
	return found, err
}

// claims reports whether the passage says that the path at an offset is in the repository now.
func (p passage) claims(at int, word string) bool {
	const reach = 6 // words either side
	plain := func(text string) []string {
		return slices.DeleteFunc(strings.Fields(text), func(w string) bool { return strings.Contains(w, "/") })
	}
	start, end := p.sentence(at)
	before, after := plain(p.text[start:at]), plain(p.text[at+len(word):end])
	near := slices.Concat(before[max(0, len(before)-reach):], after[:min(len(after), reach)])
	return !notAClaim.MatchString(strings.Join(near, " ")) && !quotedValue.MatchString(p.text[start:at])
}

// notAClaim matches the words that give a path as the past, as an example, as
// another project's or as one to make, and so does not say that it is here now.
var notAClaim = lazy.New(`(?i)\b(?:formerly|previously|originally|used to|no longer|was|were|(?:re)?moved|renamed|deleted` +
	`|replaces|replaced|legacy|old` +
	`|(?:copied|adapted|taken|ported|derived|extracted|forked|borrowed|migrated|split)\s+from|based on|inspired by|upstream` +
	`|e\.g|for example|for instance|such as|your|creates?|add an?|generated)\b`)

// quotedValue matches what comes before a string in code that has been commented out.
var quotedValue = lazy.New(`(?:[:=(,]|\b(?:from|import))\s*["']$`)

// suspect reports whether a word in a file, whose directory is home, can only mean a path that has been removed.
func suspect(ctx context.Context, t *tree.Tree, file, home, word string) (stale, bool, error) {
	history, err := t.History(ctx)
	if err != nil {
		return stale{}, false, err
	}
	// A file that exists in any folder above clears the word. Only one removed from these two makes it stale.
	for _, dir := range [...]string{home, "."} {
		if dir != "." && path.IsAbs(word) {
			continue
		}
		s := stale{text: word, from: dir}
		var removed bool
		if s.removal, removed = history.Removal(s.gone()); removed && locate(t, file, word) == "" {
			meant, err := s.isMeant(ctx, t, history, file)
			return s, meant, err
		}
	}
	return stale{}, false, nil
}

// isMeant reports whether the word is about the removed path, and not something that was never in git.
func (s stale) isMeant(ctx context.Context, t *tree.Tree, history *tree.History, file string) (bool, error) {
	gone := s.gone()
	isModule := slices.ContainsFunc(t.Under(path.Dir(gone)), func(f tree.File) bool {
		return strings.TrimSuffix(f.Path, path.Ext(f.Path)) == gone
	})
	isURL := path.IsAbs(s.text) && !syntax.Known(gone)
	isInstalled := strings.HasPrefix(gone, "vendor/") && !t.IsDir("vendor") // a package manager makes it anew
	if ignored, err := t.Ignored(ctx, gone); isModule || isURL || isInstalled || ignored || err != nil {
		return false, err
	}
	manual, err := isManual(ctx, t, file)
	if err != nil {
		return false, err
	}
	// A published manual describes its reader's project, which is often laid out like its own, or like one of its examples.
	goneTop, _, _ := strings.Cut(gone, "/")
	fileTop, _, _ := strings.Cut(file, "/")
	if manual && (!syntax.Known(gone) || goneTop == fileTop || abbreviates(t, s.text)) {
		return false, nil
	}
	// In a manual, or as a folder's name or the tail of a longer path, the word counts only if it was there before the removal.
	if manual || s.removal.Path != gone || abbreviates(t, s.text) {
		return history.Cited(ctx, s.removal, file, s.text)
	}
	return true, nil
}

func isManual(ctx context.Context, t *tree.Tree, file string) (bool, error) {
	sites, err := site.Of(ctx, t)
	if err != nil {
		return false, err
	}
	return sites.Published(ctx, file)
}

// abbreviates reports whether a word is the end of some file's path.
func abbreviates(t *tree.Tree, word string) bool {
	tail := path.Clean("/" + word)
	return slices.ContainsFunc(t.Files(), func(f tree.File) bool { return strings.HasSuffix(f.Path, tail) })
}

// fix rewrites the path to its successor's, or returns nil.
func (s stale) fix(ctx context.Context, t *tree.Tree, file string, src []byte) (*check.Fix, error) {
	// History cannot prove that a manual means this project's file, and not its reader's.
	if manual, err := isManual(ctx, t, file); manual || err != nil {
		return nil, err
	}
	move, err := s.successor(ctx, t)
	if move.To == "" {
		return nil, err
	}
	text, err := filepath.Rel(s.from, move.To)
	if err != nil {
		return nil, err
	}
	switch {
	case path.IsAbs(s.text):
		text = "/" + text
	case strings.HasPrefix(s.text, "./") && !strings.HasPrefix(text, "../"):
		text = "./" + text
	}
	if strings.HasSuffix(s.text, "/") {
		text += "/"
	}
	end := s.start + len(s.text)
	edited := slices.Concat(src[:s.start], []byte(text), src[end:])
	why, err := link.Hollow(ctx, t, t, move.To)
	if why != "" || strings.ContainsFunc(text, endsPath) ||
		locate(t, file, text) != move.To || !tree.IsProse(file) && !syntax.SameCode(file, src, edited) {
		return nil, err
	}
	return &check.Fix{
		Description: fmt.Sprintf("%s -> %s (%s)", s.text, text, link.Renamed(move)),
		Edits:       []check.Edit{{Start: s.start, End: end, Text: text}},
	}, err
}

func (s stale) successor(ctx context.Context, t *tree.Tree) (tree.Move, error) {
	history, err := t.History(ctx)
	if err != nil {
		return tree.Move{}, err
	}
	return history.Successor(ctx, s.gone())
}
