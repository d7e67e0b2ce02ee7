package resolved

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
)

// judgeTests objects while a test that was to be repaired still fails. Whether their passing proves anything is for the proof gate.
func judgeTests(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	if c.Refused() {
		return referee.Skipf("the tests were not run, since an earlier gate failed"), nil
	}
	suite, err := c.Repair(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}
	results := suite.Head.Results().ByID
	var failing []report.Test
	for _, id := range c.Options.Failing {
		if results[id].Status.Failed() {
			failing = append(failing, results[id])
		}
	}
	if len(failing) > 0 {
		verdict := referee.Failf(referee.NotRepaired, "still failing: %s\n%s", lab.Names(failing), lab.Messages(failing))
		verdict.Objections[0].Path, verdict.Objections[0].Line = c.Locate(ctx, failing[0])
		return verdict, nil
	}
	if len(results) == 0 {
		return referee.Skipf("the change does not get as far as the tests that failed"), nil
	}
	verdict := referee.Passf("no longer failing: %s", display.Count(len(c.Options.Failing), "test"))
	if c.Options.Culprit != "" {
		err = noteUndoing(ctx, c, &verdict)
	}
	return verdict, err
}

// noteUndoing remarks on a repair that takes back the commit which broke the tests: with a concern
// if it undoes most of that commit's code, and with a note if it brings back some of what was there before.
func noteUndoing(ctx context.Context, c *referee.Case, v *referee.Verdict) error {
	culprit := c.Options.Culprit
	changes, err := c.Repo.Diff(ctx, culprit+"^", culprit)
	if err != nil {
		return err
	}
	var total, dropped, restored int
	remark := referee.Remark{Kind: referee.DoubtfulRepair, Cause: culprit}
	for _, change := range changes {
		then := diff.File{Path: change.New.Path, Before: version(ctx, c, change.Old), After: version(ctx, c, change.New)}
		i := slices.IndexFunc(c.Files, func(f diff.File) bool { return f.Path == then.Path && f.ChangesProduct() })
		if i < 0 && !lab.IsProduct(then.Path) {
			continue
		}
		added, removed := code(then.Path, then.Added()), code(then.Path, then.Removed())
		total += len(added) + len(removed)
		if i < 0 {
			continue
		}
		now := c.Files[i]
		dropped += len(added) - len(diff.Surplus(added, now.Removed()))
		restored += len(removed) - len(diff.Surplus(removed, now.Added()))
		if remark.Path == "" && dropped+restored > 0 {
			remark.Path, remark.Line = now.Path, now.FirstDifference()
		}
	}
	const doubt = "it undoes %s the commit %s, which broke the tests. If that change was meant, it is the tests that are out of date"
	switch {
	case 2*(dropped+restored) > total:
		remark.Message = fmt.Sprintf(doubt, "all or most of", git.Short(culprit))
		v.Concerns = append(v.Concerns, remark)
	case restored > 0:
		remark.Message = fmt.Sprintf(doubt, "a part of", git.Short(culprit))
		v.Notes = append(v.Notes, remark)
	}
	return nil
}

// version returns the text of a file as it once was. One that was absent, or cannot be read, has no lines to compare.
func version(ctx context.Context, c *referee.Case, e git.Entry) []byte {
	if !e.Regular() {
		return nil
	}
	content, _ := c.Base.Version(ctx, e.Object)
	return content
}

// code drops the lines that are comments.
func code(name string, lines []diff.Line) []diff.Line {
	marker := syntax.LineComment(name)
	return slices.DeleteFunc(lines, func(l diff.Line) bool { return marker != "" && strings.HasPrefix(strings.TrimSpace(l.Text), marker) })
}
