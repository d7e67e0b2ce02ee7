package tree

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/git"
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

// A changeLog holds what rules ask of the commits up to a tip: every change to
// a document, and the removal of any file. It does not change once it is made.
type changeLog struct {
	tip      string
	commits  int
	byPath   map[string][]Event // oldest first
	byCommit map[string][]Event
	emptied  map[string]Event // the last removal under each directory
}

func (l *changeLog) clone(tip string) *changeLog {
	return &changeLog{tip, l.commits, maps.Clone(l.byPath), maps.Clone(l.byCommit), maps.Clone(l.emptied)}
}

func (l *changeLog) add(commit string, c git.Change) {
	if c.New.Exists() && !IsMarkdown(c.New.Path) {
		return
	}
	if l.byCommit[commit] == nil {
		l.commits++
	}
	e := Event{Commit: commit, Path: c.Old.Path, Order: l.commits}
	if c.Old.Exists() {
		e.Old = c.Old.Object
	}
	if c.New.Exists() {
		e.New = c.New.Object
	} else {
		for dir := path.Dir(e.Path); dir != "."; dir = path.Dir(dir) {
			l.emptied[dir] = e
		}
	}
	// Clipped, because the log that this one extends shares the slice.
	l.byPath[e.Path] = append(slices.Clip(l.byPath[e.Path]), e)
	l.byCommit[commit] = append(l.byCommit[commit], e)
}

// log returns the log up to a commit, reading only what follows a known ancestor.
func (s *Source) log(ctx context.Context, commit string) (*changeLog, error) {
	const kept = 8
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.logs, func(l *changeLog) bool { return l.tip == commit }); i >= 0 {
		return s.logs[i], nil
	}
	log := &changeLog{tip: commit, byPath: map[string][]Event{}, byCommit: map[string][]Event{}, emptied: map[string]Event{}}
	revisions := commit
	for _, known := range slices.Backward(s.logs) {
		if ok, err := s.repo.IsAncestor(ctx, known.tip, commit); err != nil {
			return nil, err
		} else if ok {
			log, revisions = known.clone(commit), known.tip+".."+commit
			break
		}
	}
	if err := s.repo.Log(ctx, revisions, log.add); err != nil {
		if ctx.Err() == nil && s.partial(ctx) {
			return nil, ErrTreeless
		}
		return nil, err
	}
	// The first log stays: it cost a whole walk, and later commits descend from it.
	if s.logs = append(s.logs, log); len(s.logs) > kept {
		s.logs = slices.Delete(s.logs, 1, 2)
	}
	return log, nil
}

// A History is the past of a tree. It is safe for concurrent use.
type History struct {
	tree *Tree
	log  *changeLog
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
		if err != nil || !t.working {
			return &History{t, log}, err
		}
		head, err := t.source.Commit(ctx, t.Commit)
		if err != nil {
			return nil, err
		}
		log = log.clone("")
		for _, f := range head.files {
			if !t.Has(f.Path) && !t.unstaged[f.Path] {
				log.add("", git.Change{Old: f, New: File{Path: f.Path, Mode: git.ModeAbsent}})
			}
		}
		return &History{t, log}, nil
	})
}

// Alongside lists the events of e's commit. The caller must not change the list.
func (h *History) Alongside(e Event) []Event { return h.log.byCommit[e.Commit] }

// Removal returns the event that removed a file, or the last file of a
// directory, if git once tracked the path and the tree has nothing there.
func (h *History) Removal(name string) (Event, bool) {
	if h.tree.Has(name) || h.tree.IsDir(name) {
		return Event{}, false
	}
	for _, e := range slices.Backward(h.log.byPath[name]) {
		if e.New == "" {
			return e, true
		}
	}
	e, ok := h.log.emptied[name]
	return e, ok
}

// Blob returns the content of an event's blob, or nil if it cannot be had: it
// is empty, too large, or missing from a partial clone.
func (h *History) Blob(ctx context.Context, id string) ([]byte, error) {
	if id == "" {
		return nil, nil
	}
	content, err := h.tree.source.read(ctx, id)
	if errors.Is(err, git.ErrMissing) || errors.Is(err, git.ErrTooLarge) {
		return nil, nil
	}
	return content, err
}

// Cited reports whether a file held some text just before an event, which shows
// that the text was written about things as they were then.
func (h *History) Cited(ctx context.Context, e Event, file, text string) (bool, error) {
	before, err := h.before(ctx, e)
	if err != nil {
		return false, err
	}
	content, err := before.Read(ctx, file)
	if Unreadable(err) {
		return false, nil
	}
	return bytes.Contains(content, []byte(text)), err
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
