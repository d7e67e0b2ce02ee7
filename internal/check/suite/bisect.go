package suite

import (
	"context"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A state is how a test comes out at a commit.
type state int

const (
	// untestable means that the commit does not get as far as the test.
	untestable state = iota
	fails
	passes
	absent
)

// An ending is how the search for the start of a failure ended.
type ending int

const (
	unsettled ending = iota
	broke
	added
)

// A history is what is known of how long a test has failed.
type history struct {
	ending ending
	// first is the earliest commit at which it was seen to fail, which is so many commits and so much time before the study's.
	first commit
	depth int
	age   time.Duration
	// passed is the latest commit before that at which it was seen to pass, if there is one.
	passed commit
}

// A bisection looks for the commits that broke some tests. Each run is of them all, so those with one cause cost no more than one.
type bisection struct {
	*study
	sample lab.Sample
	// line is the study's commit and its first parents.
	line     []commit
	deadline time.Time
	results  map[string]lab.Results
}

// furthest is how many commits a bisection goes back.
const furthest = "--max-count=1025"

func (s *study) newBisection(ctx context.Context, sample lab.Sample) (*bisection, error) {
	b := &bisection{study: s, sample: sample, deadline: s.deadline(bisectSeconds), results: map[string]lab.Results{}}
	var err error
	b.line, err = s.log(ctx, "--first-parent", furthest, s.commit)
	return b, err
}

func (s *study) deadline(threshold string) time.Time {
	return time.Now().Add(time.Duration(s.pass.Thresholds[threshold]) * time.Second)
}

// historyOf follows the first parents back, and then the branch of each merge that it arrives at.
func (b *bisection) historyOf(ctx context.Context, test report.Test) (history, error) {
	h, err := b.search(ctx, test, b.line)
	for err == nil && h.ending != unsettled && len(h.first.parents) > 1 {
		var branch []commit
		if branch, err = b.log(ctx, "--first-parent", furthest, h.first.parents[1], "^"+h.first.parents[0]); err != nil || len(branch) == 0 {
			break
		}
		var tip state
		if tip, err = b.stateAt(ctx, test, branch[0]); tip != fails {
			break // each side passes alone, so it is the merge's doing
		}
		if oldest := branch[len(branch)-1]; len(oldest.parents) > 0 {
			branch = append(branch, commit{id: oldest.parents[0]})
		}
		var within history
		if within, err = b.search(ctx, test, branch); within.ending != h.ending {
			break
		}
		h.first = within.first
	}
	return h, err
}

// search finds where a test begins to fail in a line of commits, the latest first, at which it does. A failure is
// most often new, so it goes back in steps that double until the test does not fail, and then halves the gap.
func (b *bisection) search(ctx context.Context, test report.Test, whole []commit) (h history, err error) {
	line := slices.Clone(whole)
	bad, good, before := 0, len(line), untestable
	for bad+1 < good {
		next := (bad + good) / 2
		if before == untestable {
			next = min(max(1, 2*bad), good-1)
		}
		if _, known := b.results[line[next].id]; !known && time.Now().After(b.deadline) {
			break
		}
		switch now, err := b.stateAt(ctx, test, line[next]); {
		case err != nil:
			return h, err
		case now == fails:
			bad = next
		case now == untestable:
			line, good = slices.Delete(line, next, next+1), good-1
		default:
			good, before = next, now
		}
	}

	h.first = line[bad]
	h.depth = slices.IndexFunc(whole, func(c commit) bool { return c.id == h.first.id })
	h.age = whole[0].made.Sub(h.first.made)
	if before == passes {
		h.passed = line[good]
	}
	if before != untestable && slices.Contains(h.first.parents, line[good].id) {
		h.ending = added
		if before == passes {
			h.ending = broke
		}
	}
	return h, nil
}

func (b *bisection) stateAt(ctx context.Context, test report.Test, c commit) (state, error) {
	results, known := b.results[c.id]
	if !known {
		b.tellf(ctx, "looking for the commit that broke the tests: trying %s", git.Short(c.id))
		run, err := b.Lab.Do(ctx, b.sample.Order(c.id, 0))
		if err != nil {
			return untestable, err
		}
		results = run.Results()
		b.results[c.id] = results
	}
	switch status := results.ByID[test.ID()].Status; {
	case status.Failed():
		return fails, nil
	case status == report.Pass:
		return passes, nil
	case status == report.Skip:
		return absent, nil
	case test.Status == report.Error:
		return b.unitAt(ctx, test, c, results)
	case !results.Unbuilt && !results.Hung:
		return absent, nil
	}
	// A runner that is asked for a test which is not there may fail as if that did not build.
	files, err := b.Trees.Commit(ctx, c.id)
	if err != nil {
		return untestable, err
	}
	if name, _ := lab.Locate(ctx, test, files); name != "" {
		if content, _ := files.Read(ctx, name); test.DeclaredAt(content) > 0 {
			return untestable, nil
		}
	}
	return absent, nil
}

// unitAt returns the state of a file or package that does not build now, at a commit where it is not reported to fail.
func (b *bisection) unitAt(ctx context.Context, unit report.Test, c commit, results lab.Results) (state, error) {
	files, err := b.Trees.Commit(ctx, c.id)
	if err != nil {
		return untestable, err
	}
	has := func(t *tree.Tree) bool { return t.Has(unit.Unit) || t.IsDir(unit.Unit) }
	switch {
	case has(b.pass.Tree) && !has(files):
		return absent, nil
	case len(results.ByID) == 0 && (results.Unbuilt || results.Hung):
		return untestable, nil
	}
	return passes, nil
}
