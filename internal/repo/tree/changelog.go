package tree

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/dojo/dojo/internal/repo/git"
)

// A changeLog holds what rules ask of the commits up to a tip: every change to
// a document, and the removal of any file. It is a few flat arrays, so that it
// is ready as soon as it is loaded. It does not change once it is made.
type changeLog struct {
	Tip string
	// Commits joins the ids of the commits that have events, by their Order.
	Commits string
	// Text joins the events, oldest first, each as "old new path".
	Text string
	// Ends and Orders give each event's end in Text, and its Order.
	Ends, Orders []int
	// ByPath numbers the events in order of path, and then of time.
	ByPath []int
	// Removed holds, in order, the hash of each removed path and of the directories
	// above it. Rules ask about thousands of words, few of which were ever paths.
	Removed []uint64
}

func (l *changeLog) event(i int) Event {
	start := 0
	if i > 0 {
		start = l.Ends[i-1]
	}
	e := Event{Order: l.Orders[i]}
	e.Commit = l.Commits[(e.Order-1)*len(l.Tip):][:len(l.Tip)]
	e.Old, e.Path, _ = strings.Cut(l.Text[start:l.Ends[i]], " ")
	e.New, e.Path, _ = strings.Cut(e.Path, " ")
	return e
}

func (l *changeLog) mayHaveRemoved(name string) bool {
	_, found := slices.BinarySearch(l.Removed, xxhash.Sum64String(name))
	return found
}

// between numbers the events whose paths sort from one name up to another.
func (l *changeLog) between(from, to string) []int {
	search := func(events []int, name string) int {
		return sort.Search(len(events), func(i int) bool { return l.event(events[i]).Path >= name })
	}
	rest := l.ByPath[search(l.ByPath, from):]
	if len(rest) == 0 || l.event(rest[0]).Path >= to {
		return nil
	}
	return rest[:search(rest, to)]
}

// extend returns the log of a tip: the first commits of l, and the changes that walk visits.
func (l *changeLog) extend(tip string, commits int, walk func(visit func(string, git.Change)) error) (*changeLog, error) {
	kept, _ := slices.BinarySearch(l.Orders, commits+1)
	next := &changeLog{Tip: tip, Ends: slices.Clone(l.Ends[:kept]), Orders: slices.Clone(l.Orders[:kept])}
	ids := []byte(l.Commits[:commits*len(l.Tip)])
	var text []byte
	if kept > 0 {
		text = []byte(l.Text[:l.Ends[kept-1]])
	}
	last := "none"
	err := walk(func(commit string, c git.Change) {
		if c.New.Exists() && !IsMarkdown(c.New.Path) {
			return
		}
		if commit != last {
			ids, last = append(ids, commit...), commit
			commits++
		}
		for _, side := range []git.Entry{c.Old, c.New} {
			if side.Exists() {
				text = append(text, side.Object...)
			}
			text = append(text, ' ')
		}
		text = append(text, c.Old.Path...)
		next.Ends, next.Orders = append(next.Ends, len(text)), append(next.Orders, commits)
	})
	next.Commits, next.Text = string(ids), string(text)
	paths, removed := make([]string, len(next.Ends)), map[uint64]bool{}
	for i := range paths {
		e := next.event(i)
		paths[i], next.ByPath = e.Path, append(next.ByPath, i)
		for name := e.Path; e.New == "" && name != "."; name = dirOf(name) {
			removed[xxhash.Sum64String(name)] = true
		}
	}
	next.Removed = slices.Sorted(maps.Keys(removed))
	slices.SortFunc(next.ByPath, func(a, b int) int { return cmp.Or(strings.Compare(paths[a], paths[b]), a-b) })
	return next, err
}

func (l *changeLog) commits() int {
	if len(l.Orders) == 0 {
		return 0
	}
	return l.Orders[len(l.Orders)-1]
}

const logName = "history"

func (s *Source) storedLog() *changeLog {
	log, _ := remember(&s.memo, logName, func() (*changeLog, error) { return new(load[changeLog](s.cache, logName)), nil })
	return log
}

// log returns the log up to a commit, reading only what the last one lacks.
func (s *Source) log(ctx context.Context, commit string) (*changeLog, error) {
	s.logging.Lock()
	defer s.logging.Unlock()
	known := cmp.Or(s.lastLog, s.storedLog())
	if known.Tip == commit {
		return known, nil
	}
	revisions, shared := commit, 0
	if known.Tip != "" {
		// An error says that git has collected the old tip, or will come again below.
		if fork, undone, err := s.repo.Fork(ctx, known.Tip, commit); err == nil && fork != "" {
			revisions, shared = fork+".."+commit, known.commits()
			for shared > 0 && undone[known.Commits[(shared-1)*len(known.Tip):][:len(known.Tip)]] {
				shared--
			}
		}
	}
	log, err := known.extend(commit, shared, func(visit func(string, git.Change)) error { return s.repo.Log(ctx, revisions, visit) })
	if err != nil {
		if ctx.Err() == nil && s.partial(ctx) {
			return nil, ErrTreeless
		}
		return nil, err
	}
	s.lastLog = log
	return log, nil
}
