package suite

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/memo"
)

// A verdict is what came of taking a fix back.
type verdict struct {
	// Tried is false for a fix that is not of the sort, or that cannot be taken back any more.
	Tried bool `json:"tried,omitempty"`
	// Gap is set if nothing noticed.
	Gap *finding `json:"gap,omitempty"`
	// Tree, if set, is the only one that the verdict holds for. A new test may close a gap,
	// and work that is not committed may never be.
	Tree string `json:"tree,omitempty"`
}

// verdicts are by the id of the fix. They outlast the tree, so that each study goes on where the last one stopped.
type verdicts map[string]verdict

// A search takes fixes back, one at a time.
type search struct {
	*study
	sample lab.Sample
	tree   string
}

// gaps reports the past fixes that the tests pass without.
func (s *study) gaps(ctx context.Context) (o outcome, err error) {
	record := s.Workspaces.Path("suite", "fixes.json")
	known := verdicts{}
	if s.pass.Recall || s.pass.About != nil {
		earlier, _ := memo.Load[verdicts](record)
		maps.Copy(known, earlier)
	}
	fixes, err := s.fixes(ctx)
	if err != nil {
		return o, err
	}
	if about := s.pass.About; about != nil {
		fixes = slices.DeleteFunc(fixes, func(c commit) bool {
			return !slices.ContainsFunc(about, func(f check.Finding) bool { return f.Commit == c.id })
		})
	}
	g := &search{study: s}
	if g.tree, err = s.Repo.Tree(ctx, s.commit); err != nil {
		return o, err
	}
	due, err := g.due(ctx, fixes, known)
	if err != nil {
		return o, err
	}
	if len(due) > 0 {
		if o.fault, err = g.begin(ctx); err != nil || o.fault != "" {
			return o, err
		}
	}
	// At least one is tried, or a slow suite would never get any further.
	deadline := s.deadline(gapSeconds)
	for first := true; len(due) > 0 && (first || time.Now().Before(deadline)); first = false {
		fix := due[0]
		due = due[1:]
		s.tellf(ctx, "looking for fixes that no test guards: taking back %s, with %d to go", git.Short(fix.id), len(due))
		v, err := g.takeBack(ctx, fix)
		if err != nil {
			return o, err
		}
		if v.Gap != nil || s.commit != s.pass.Tree.Commit {
			v.Tree = g.tree
		}
		known[fix.id] = v
		if err := memo.Store(record, known); err != nil {
			return o, err
		}
	}
	return g.summarise(fixes, known, len(due)), memo.Store(record, known)
}

func (g *search) summarise(fixes []commit, known verdicts, left int) (o outcome) {
	tried := 0
	for _, fix := range fixes {
		if known[fix.id].Tried {
			tried++
		}
		if v := known[fix.id]; v.Gap != nil {
			gap := *v.Gap
			if v.Tree != g.tree {
				gap.Message = fmt.Sprintf("every test passed without the fix %s, when that was last tried", fix)
			}
			o.Findings = append(o.Findings, gap)
		}
	}
	o.Account = fmt.Sprintf("Took back past fixes that came with no test: %d tried, and %d unguarded.", tried, len(o.Findings))
	if left > 0 {
		o.unfinished = true
		const remark = "the time is up (%s), and the next run goes on with the %s left"
		o.Remarks = []string{fmt.Sprintf(remark, gapSeconds, display.Count(left, "commit"))}
	}
	return o
}

// due returns the fixes to take back: those that have never been, and then those whose verdict was for another tree.
// It records a verdict on those that are not of the sort.
func (g *search) due(ctx context.Context, fixes []commit, known verdicts) ([]commit, error) {
	var untried, again []commit
	for _, fix := range fixes {
		v, seen := known[fix.id]
		outdated := v.Tree != "" && v.Tree != g.tree
		askedAbout := g.pass.About != nil && v.Gap == nil
		if outdated || askedAbout {
			again = append(again, fix)
			continue
		}
		if seen {
			continue
		}
		switch untested, err := g.isUntested(ctx, fix); {
		case err != nil:
			return nil, err
		case untested:
			untried = append(untried, fix)
		default:
			known[fix.id] = verdict{}
		}
	}
	return append(untried, again...), nil
}

// begin learns which tests pass. It says why if there are none.
func (g *search) begin(ctx context.Context) (why string, err error) {
	run, why, err := g.baseline(ctx)
	if err != nil || why != "" {
		return why, err
	}
	g.sample = run.Sample(run.SteadyPasses()).Whole()
	if len(g.sample.Tests) == 0 {
		return withoutResults(run), nil
	}
	return "", nil
}

func (g *search) takeBack(ctx context.Context, fix commit) (verdict, error) {
	// The runs share one checkout, and what has been built in it.
	ctx, end, err := g.Lab.Inquire(ctx, "", g.commit)
	if err != nil {
		return verdict{}, err
	}
	defer end()
	undone, err := g.Lab.Without(ctx, g.commit, fix.id)
	if err != nil || undone == "" {
		return verdict{}, err
	}
	file, line, err := g.firstChangeOfCode(ctx, undone)
	if err != nil || line == 0 {
		return verdict{}, err
	}
	if missed, err := g.testsPass(ctx, undone); err != nil || !missed {
		return verdict{Tried: true}, err
	}
	if noticed, err := g.otherChecksFail(ctx, undone); err != nil || noticed {
		return verdict{Tried: true}, err
	}
	if loaded, err := g.isLoaded(ctx, file); err != nil || !loaded {
		return verdict{}, err
	}
	gap := check.Finding{
		Tier: check.Advice, Path: file.Path, Line: line, Commit: fix.id,
		Message: fmt.Sprintf("every test still passes without the fix %s", fix),
	}
	return verdict{Tried: true, Gap: &finding{gap, fix.id}}, nil
}

// firstChangeOfCode returns the first file in which taking a fix back changes a function, and its first line that differs.
// The line is 0 if there is none, as when a later commit has undone all of the fix but its comments.
func (g *search) firstChangeOfCode(ctx context.Context, undone string) (file git.Entry, line int, _ error) {
	changes, err := g.Repo.Diff(ctx, g.commit, undone)
	if err != nil {
		return file, 0, err
	}
	for _, c := range changes {
		now, before, err := g.versions(ctx, c)
		if err != nil {
			return file, 0, err
		}
		if changedBodies(c.Old.Path, before, now) > 0 {
			return c.Old, firstDifference(now, before), nil
		}
	}
	return file, 0, nil
}

func (g *search) testsPass(ctx context.Context, commit string) (bool, error) {
	order := g.sample.Order(commit, 0)
	order.Once = false // a verdict is kept for good, so it must not rest on a chance failure
	run, err := g.Lab.Do(ctx, order)
	return run.Results().Passes(g.sample.Tests), err
}

// otherChecksFail reports whether the commands, which also run linters and type checkers, fail on a commit and pass on the study's.
func (g *search) otherChecksFail(ctx context.Context, commit string) (bool, error) {
	control, err := g.Lab.Run(ctx, g.commit, g.Commands...)
	if err != nil || !control.Passed() {
		return false, err
	}
	run, err := g.Lab.Run(ctx, commit, g.Commands...)
	return !run.Passed(), err
}

// isLoaded reports whether the tests build or import a file at all. They do not if it is a script, or is for another system.
func (g *search) isLoaded(ctx context.Context, file git.Entry) (bool, error) {
	content, err := g.pass.Tree.Version(ctx, file.Object)
	if err != nil {
		return false, err
	}
	if file.Object, err = g.Repo.WriteBlob(ctx, slices.Concat(content, []byte("\n)]} this is not code\n"))); err != nil {
		return false, err
	}
	garbled, err := g.Lab.Alter(ctx, g.commit, file)
	if err != nil {
		return false, err
	}
	missed, err := g.testsPass(ctx, garbled)
	return !missed, err
}

// firstDifference returns the line of one text at which another parts from it.
func firstDifference(text, other []byte) int {
	same := 0
	for same < min(len(text), len(other)) && text[same] == other[same] {
		same++
	}
	return 1 + bytes.Count(text[:same], []byte("\n"))
}
