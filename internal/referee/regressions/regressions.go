// Package regressions is the gate that refuses a change which brings a new defect.
package regressions

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "regressions", Judge: judge} }

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	if len(c.Rules) == 0 {
		return referee.Skipf("every rule is disabled"), nil
	}
	reports, err := c.Check(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}
	renames, err := c.Repo.Renames(ctx, c.Base.Commit, c.Head.Commit)
	if err != nil {
		return referee.Verdict{}, err
	}

	change := check.Change{Base: c.Base, Head: c.Head, Renames: renames}
	introduced, err := change.Introduced(ctx, reports.Before.Findings, reports.After.Findings)
	if err != nil {
		return referee.Verdict{}, err
	}
	var objections []referee.Remark
	for _, broken := range reports.Broken {
		objections = append(objections, referee.Remark{Kind: referee.Failure, Message: broken})
	}
	// A change does not escape by bringing so many defects that their rule comes to doubt them.
	doubtedBefore := slices.ContainsFunc(reports.Before.Findings, func(f check.Finding) bool { return f.Doubted })
	for _, f := range introduced {
		if f.Tier == check.Defect || f.Doubted && !doubtedBefore {
			objections = append(objections, referee.Remark{
				Kind: referee.NewDefect, Path: f.Path, Line: f.Line, Message: "new defect: " + f.Message, Cause: f.ID,
			})
		}
	}
	detail := []string{"no new defect"}
	for _, s := range reports.After.Skipped {
		detail = append(detail, "skipped by "+s.Check+": "+s.Reason)
	}
	return referee.Verdict{Result: referee.Pass, Detail: strings.Join(detail, "\n"), Objections: objections}, nil
}
