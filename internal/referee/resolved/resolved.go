// Package resolved is the gate that runs a task's rule again, and asks it
// whether the findings were repaired rather than removed or hidden.
package resolved

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "resolved", Judge: judge} }

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	if len(c.Options.Findings) == 0 {
		return referee.Skipf("there is no finding to resolve"), nil
	}
	reports, err := c.Check(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}

	wanted, gone, objections := compare(c.Options.Findings, reports.Before.Findings, reports.After.Findings)
	for _, f := range c.Options.Findings {
		if !slices.Contains(check.TypesOf(c.Rules), f.Type) {
			objections = append(objections, "the rule "+f.Type+" is disabled, so nothing shows that this is repaired: "+f.String())
		}
	}
	for _, rule := range c.Rules {
		more, err := notRepaired(ctx, c, rule, reports.After, reportedBy(rule, gone))
		if err != nil {
			return referee.Verdict{}, err
		}
		objections = append(objections, more...)
	}

	if len(wanted) == 0 {
		return referee.Object(objections, referee.Skipf("the base no longer has the findings")), nil
	}
	pass := referee.Passf("reported before and repaired now: %d of %d", len(gone), len(wanted))
	if len(objections) > 0 {
		return referee.Object(objections, pass), nil
	}
	return experiments(ctx, c, gone, pass)
}

// compare returns those of a task's findings that the base has, those of them that
// the change no longer has, and an objection for each that it still has.
func compare(ofTask, before, after []check.Finding) (wanted, gone []check.Finding, objections []string) {
	// Findings that are alike in one file are told apart only by their order, which
	// a repair shifts. So they are counted: those that are not the task's may stay.
	isTasks := check.IDs(ofTask)
	mayStay := map[string]int{}
	for _, f := range before {
		if isTasks[f.ID] {
			wanted = append(wanted, f)
		} else {
			mayStay[f.Fingerprint(0)]++
		}
	}

	gone = slices.Clone(wanted)
	for _, f := range after {
		kind := f.Fingerprint(0)
		alike := func(other check.Finding) bool { return other.Fingerprint(0) == kind }
		mayStay[kind]--
		if mayStay[kind] < 0 && slices.ContainsFunc(wanted, alike) {
			objections = append(objections, "still reported: "+f.String())
			gone = slices.DeleteFunc(gone, alike)
		}
	}
	return wanted, gone, objections
}

// notRepaired objects to those of a rule's vanished findings that went in some other way than by a repair.
func notRepaired(ctx context.Context, c *referee.Case, rule check.Rule, after check.Scan, gone []check.Finding) ([]string, error) {
	switch why := after.Faults[rule.Name]; {
	case len(gone) == 0:
		return nil, nil
	case why != "":
		return []string{fmt.Sprintf("the check %s gives no result on the change: %s", rule.Name, why)}, nil
	case rule.Repaired == nil:
		return nil, nil
	}
	return rule.Repaired(ctx, c.Base, c.Head, gone)
}

// experiments lets rules test their repairs, and adds what came of that to a passing verdict.
func experiments(ctx context.Context, c *referee.Case, repaired []check.Finding, pass referee.Verdict) (referee.Verdict, error) {
	var objections []string
	for _, rule := range c.Rules {
		own := reportedBy(rule, repaired)
		if rule.Experiment == nil || len(own) == 0 {
			continue
		}
		account, err := c.Experiment(func(try check.Lab) error {
			more, err := rule.Experiment(ctx, c.Base, c.Head, own, try)
			objections = append(objections, more...)
			return err
		})
		if err != nil {
			return referee.Verdict{}, err
		}
		pass.Detail += fmt.Sprintf("\nthe %s experiment %s", rule.Type, account)
	}
	return referee.Object(objections, pass), nil
}

func reportedBy(rule check.Rule, findings []check.Finding) []check.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return f.Rule != rule.Name })
}
