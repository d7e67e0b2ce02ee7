package proof

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
)

// A comparison runs the change's new tests and the base's on broken code, to find a break that only the new ones catch.
type comparison struct {
	*prover
	fresh, old lab.Sample
	// oldChecks is the commit that the old tests run on.
	oldChecks string

	// onlyNew describes such a break, once there is one, and catching are the tests that catch it.
	onlyNew  string
	catching []report.Test
	// shared describes the first break that both catch.
	shared string
	// files are those that the new tests were seen to reach.
	files []string
	tried int
}

// newTests sees the new tests pass steadily on unchanged code, and catch a break that the old ones miss.
func (p *prover) newTests(ctx context.Context) (proof referee.Proof, err error) {
	for _, f := range p.files {
		if f.ChangesProduct() && (f.Role != diff.Manifest || len(f.Moved) > 0) {
			const advice = "Undo your changes to the product's code. If a test has found a bug, leave that test out and say so."
			return advise(missing("it changes %s, which is no test", f.Path), advice), nil
		}
	}
	const advice = "Add a test, where the verify commands run it, that checks a result which no existing test does. " +
		"It has to fail if that part of the code is wrong, and give the same result each time."
	suite := p.mainSuite()
	passing, before := suite.Head.SteadyPasses(), suite.Base.Results().ByID
	touched := p.touched(passing)
	fresh := slices.DeleteFunc(passing, func(t report.Test) bool { return before[t.ID()].Status != "" && !touched[t.ID()] })
	if len(fresh) == 0 {
		return advise(missing("the commands run no new test that passes steadily"), advice), nil
	}
	c := &comparison{prover: p, old: suite.Base.Sample(suite.Base.SteadyPasses()).Whole()}
	if c.fresh, err = p.settle(ctx, suite.Head.Sample(fresh)); err != nil {
		return proof, err
	}
	if len(c.fresh.Tests) < len(fresh) || len(suite.Head.Flakes()) > len(suite.Base.Flakes()) {
		return advise(missing("the new tests do not all pass steadily"), advice), nil
	}
	if c.oldChecks, err = p.OldChecks(ctx); err != nil {
		return proof, err
	}
	if err := c.tryBreaks(ctx); err != nil {
		return proof, err
	}

	switch {
	case c.onlyNew != "":
		tests := subject(c.catching)
		proof = holds("%s %s with %s, which the old tests miss", tests, tests.do("fails", "fail"), c.onlyNew)
		proof.Tests = resultsFor(c.catching, func(t report.Test) string {
			if before[t.ID()].Status == report.Pass {
				return string(report.Pass)
			}
			return "absent"
		})
		return proof, nil
	case p.Options.Fix != "" && c.shared != "":
		proof = missing("the old tests already fail with %s", c.shared)
	case p.Options.Fix != "":
		proof = missing("no new test is seen to fail with the commit %s taken back", git.Short(p.Options.Fix))
		return advise(proof, "Add a test that passes now, and that builds and fails on the code as it would be without that commit."), nil
	case c.shared != "":
		proof = missing("the old tests already catch each break that the new ones do, such as %s%s", c.shared, p.lateness())
	default:
		proof = missing("the new tests catch none of the %s that dojo tried%s", display.Count(c.tried, "break"), p.lateness())
	}
	return advise(proof, advice), nil
}

// tryBreaks tries the breaks of the code that the new tests reach, and then takes back its past changes.
// Tests that are to guard one fix are tried on that alone.
func (c *comparison) tryBreaks(ctx context.Context) error {
	if c.Options.Fix != "" {
		return c.takeBack(ctx, c.Options.Fix)
	}
	const most = 120
	err := c.eachReached(ctx, c.fresh, func(fn function) (bool, error) {
		c.files = append(c.files, fn.path)
		for _, m := range fn.breaks(isSubtle) {
			err := c.tryBreak(ctx, m.String(), func(commit string) (string, error) { return c.apply(ctx, commit, m) })
			if err != nil || c.onlyNew != "" || c.outOfTime() || c.tried == most {
				return false, err
			}
		}
		return true, nil
	})
	if err != nil || c.onlyNew != "" || len(c.files) == 0 {
		return err
	}
	return c.takeBackFixes(ctx)
}

// tryBreak tries one break. broken makes it on a commit, and returns "" if it cannot.
func (c *comparison) tryBreak(ctx context.Context, what string, broken func(commit string) (string, error)) error {
	react := func(commit string, s lab.Sample) (reaction, []report.Test, error) {
		commit, err := broken(commit)
		if err != nil || commit == "" {
			return unknown, nil, err
		}
		return c.reactTo(ctx, commit, s, 0)
	}
	c.tried++
	r, by, err := react(c.Head.Commit, c.fresh)
	if err != nil || r != noticed {
		return err
	}
	r = missed
	if len(c.old.Tests) > 0 {
		r, _, err = react(c.oldChecks, c.old)
	}
	switch {
	case r == missed && len(by) > 0:
		c.onlyNew, c.catching = what, by
	case r == noticed && c.shared == "":
		c.shared = what
	}
	return err
}

// takeBackFixes tries the code without each of the latest commits to the files that the new tests reach.
func (c *comparison) takeBackFixes(ctx context.Context) error {
	const most = 20
	args := []string{"log", "-z", "--no-merges", "--min-parents=1", "--format=%H", "-n", strconv.Itoa(most), c.Base.Commit, "--"}
	commits, err := c.Repo.List(ctx, append(args, slices.Compact(c.files)...)...)
	for _, past := range commits {
		if err != nil || c.onlyNew != "" || c.outOfTime() {
			break
		}
		err = c.takeBack(ctx, past)
	}
	return err
}

func (c *comparison) takeBack(ctx context.Context, past string) error {
	what := fmt.Sprintf("the commit %s taken back", git.Short(past))
	return c.tryBreak(ctx, what, func(commit string) (string, error) { return c.Without(ctx, commit, past) })
}
