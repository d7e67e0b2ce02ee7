package commands

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/tree"
)

// explainSkips notes each variable of the user's that tests name and do not get, if some tests were skipped.
func (j *judgement) explainSkips(ctx context.Context) (notes []referee.Remark, err error) {
	const shortest = 5
	skips := slices.ContainsFunc(j.head.Trials, func(t lab.Trial) bool { return len(t.With(report.Skip)) > 0 })
	names := slices.DeleteFunc(j.Withheld(), func(name string) bool { return len(name) < shortest })
	if !skips || len(names) == 0 {
		return nil, nil
	}
	matches, err := j.Repo.Grep(ctx, j.Base.Commit, names, nil)
	for _, m := range matches {
		words := diff.Words(m.Text)
		i := slices.IndexFunc(names, func(name string) bool { return words[name] })
		if i >= 0 && tree.IsTest(m.Path) {
			const skipped = "tests were skipped, perhaps since the sandbox withheld the variable %s; " +
				"to pass it on, add `env = [%[1]q]` under [verify]"
			notes = append(notes, referee.Remark{Kind: referee.NotTested, Path: m.Path, Message: fmt.Sprintf(skipped, names[i])})
			names = slices.Delete(names, i, i+1)
		}
	}
	return notes, err
}
