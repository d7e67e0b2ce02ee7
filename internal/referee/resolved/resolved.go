// Package resolved is the gate that runs a task's rule again, and asks it
// whether the findings were repaired rather than removed or hidden.
package resolved

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "resolved", Judge: judge} }

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	if len(c.Findings) == 0 {
		return referee.Skipf("there is no finding to resolve"), nil
	}
	reports, err := c.Check(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}

	// Twins in one file are told apart only by their order, which a repair
	// shifts. So they are counted: those that are not the task's may stay.
	var wanted []check.Finding
	mayStay := map[string]int{}
	for _, f := range reports.Before.Findings {
		if slices.ContainsFunc(c.Findings, func(w check.Finding) bool { return w.ID == f.ID }) {
			wanted = append(wanted, f)
		} else {
			mayStay[f.Fingerprint(0)]++
		}
	}
	var objections []string
	gone := slices.Clone(wanted)
	for _, f := range reports.After.Findings {
		twin := func(w check.Finding) bool { return w.Fingerprint(0) == f.Fingerprint(0) }
		if mayStay[f.Fingerprint(0)]--; mayStay[f.Fingerprint(0)] < 0 && slices.ContainsFunc(wanted, twin) {
			objections = append(objections, "still reported: "+f.String())
			gone = slices.DeleteFunc(gone, twin)
		}
	}
	for _, f := range c.Findings {
		if !slices.ContainsFunc(c.Rules, func(r check.Rule) bool { return r.Type == f.Type }) {
			objections = append(objections, "the rule "+f.Type+" is disabled, so nothing shows that this is repaired: "+f.String())
		}
	}
	for _, rule := range c.Rules {
		own := ofType(gone, rule.Type)
		if len(own) == 0 {
			continue
		}
		more, err := rule.Repaired(ctx, c.Base, c.Head, own)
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

func ofType(findings []check.Finding, name string) []check.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return f.Type != name })
}
