// Package resolved is the gate that runs a task's rule again, and asks it
// whether the findings were repaired rather than removed or hidden.
package resolved

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/display"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: referee.ResolvedGate, Judge: judge} }

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	var verdicts []referee.Verdict
	if len(c.Options.Findings) > 0 {
		verdict, err := judgeFindings(ctx, c)
		if err != nil {
			return verdict, err
		}
		verdicts = append(verdicts, verdict)
	}
	if len(c.Options.Failing) > 0 {
		verdict, err := judgeTests(ctx, c)
		if err != nil {
			return verdict, err
		}
		verdicts = append(verdicts, verdict)
	}
	if len(verdicts) == 0 {
		return referee.Skipf("there is no finding to resolve"), nil
	}
	return referee.Combine(verdicts), nil
}

func judgeFindings(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	reports, err := c.Check(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}

	before, after := reports.Before, reports.After
	gone, left, err := check.Change{Base: c.Base, Head: c.Head}.Divide(ctx, c.Options.Findings, before.Findings, after.Findings)
	if err != nil {
		return referee.Verdict{}, err
	}
	var objections []referee.Remark
	if !mayLeaveSome(c, gone) {
		for _, f := range left {
			objections = append(objections, about(f, "still reported: "))
		}
	}
	for _, f := range check.NewlyUnparsed(gone, before.Findings, after.Findings) {
		objections = append(objections, about(f, "the check can no longer parse this file, so its findings are not repaired: "))
	}
	enabled := check.TypesOf(c.Rules)
	for _, f := range c.Options.Findings {
		if !slices.Contains(enabled, f.Type) {
			objections = append(objections, about(f, "the rule "+f.Type+" is disabled, so nothing shows that this is repaired: "))
		}
	}
	for _, rule := range c.Rules {
		more, err := notRepaired(ctx, c, rule, reports, reportedBy(rule, gone))
		if err != nil {
			return referee.Verdict{}, err
		}
		objections = append(objections, remarks(referee.NotRepaired, more)...)
	}

	if len(gone) == 0 || len(objections) > 0 {
		return referee.Verdict{Result: referee.Skip, Detail: "the base no longer has the findings", Objections: objections}, nil
	}
	verdict := referee.Passf("reported before and repaired now: %d of %d", len(gone), len(gone)+len(left))
	verdict.Proof = referee.Proof{Holds: true, Sentence: sentence(len(gone), len(left))}
	for _, rule := range c.Rules {
		if own := reportedBy(rule, gone); len(own) > 0 {
			if err := scrutinise(ctx, c, rule, own, &verdict); err != nil {
				return referee.Verdict{}, err
			}
		}
	}
	return verdict, nil
}

// mayLeaveSome reports whether a change may repair only some of its findings. It may if they are a linter's and it repairs
// any. One that is replayed has been narrowed to those that it repaired, and is held to them all.
func mayLeaveSome(c *referee.Case, gone []check.Finding) bool {
	progresses := func(rule check.Rule) bool { return rule.Batched && len(reportedBy(rule, gone)) > 0 }
	return !c.Options.Replayed && slices.ContainsFunc(c.Rules, progresses)
}

func sentence(gone, left int) string {
	repaired := "them"
	if left > 0 {
		repaired = fmt.Sprintf("%d of them", gone)
	} else if gone == 1 {
		repaired = "it"
	}
	return fmt.Sprintf("the check reports %s on the old code, and sees %s repaired", display.Count(gone+left, "finding"), repaired)
}

func about(f check.Finding, prefix string) referee.Remark {
	return referee.Remark{Kind: referee.NotRepaired, Path: f.Path, Line: f.Line, Message: prefix + f.Message, Cause: f.ID}
}

func remarks(kind referee.Topic, objections []check.Objection) (all []referee.Remark) {
	for _, o := range objections {
		all = append(all, referee.Remark{Kind: kind, Path: o.Path, Line: o.Line, Message: o.Reason})
	}
	return all
}

// notRepaired objects to those of a rule's vanished findings that went in some other way than by a repair.
func notRepaired(
	ctx context.Context, c *referee.Case, rule check.Rule, reports referee.Reports, gone []check.Finding,
) ([]check.Objection, error) {
	why := reports.After.Faults[rule.Name]
	switch {
	case len(gone) == 0:
		return nil, nil
	case why != "":
		return []check.Objection{{Reason: fmt.Sprintf("the check %s gives no result on the change: %s", rule.Name, why)}}, nil
	case rule.Batched && reports.After.Unlisted[rule.Name] > reports.Before.Unlisted[rule.Name]:
		// One syntax error, in any file, can keep a type checker from reporting anything else.
		const more = "the check %s reports more than it did in generated or ignored files, which may hide these findings"
		return []check.Objection{{Reason: fmt.Sprintf(more, rule.Name)}}, nil
	case rule.Repaired == nil:
		return nil, nil
	}
	return rule.Repaired(ctx, c.Base, c.Head, gone)
}

// scrutinise lets a rule doubt its repairs and test them, and adds what came of that to a passing verdict.
func scrutinise(ctx context.Context, c *referee.Case, rule check.Rule, repaired []check.Finding, v *referee.Verdict) error {
	if rule.Doubts != nil {
		doubts, err := rule.Doubts(ctx, c.Base, c.Head, repaired)
		if err != nil {
			return err
		}
		v.Concerns = append(v.Concerns, remarks(referee.DoubtfulRepair, doubts)...)
	}
	if rule.Experiment == nil {
		return nil
	}
	account, err := c.Experiment(func(try check.Lab) error {
		objections, err := rule.Experiment(ctx, c.Base, c.Head, repaired, try)
		v.Objections = append(v.Objections, remarks(referee.NotRepaired, objections)...)
		return err
	})
	v.Detail += fmt.Sprintf("\nthe %s experiment %s", rule.Type, account)
	return err
}

func reportedBy(rule check.Rule, findings []check.Finding) []check.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return f.Rule != rule.Name })
}
