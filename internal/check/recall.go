package check

import (
	"context"
	"fmt"
	"reflect"

	"github.com/dojo/dojo/internal/repo/tree"
)

// A conclusion is what a pass reported, in a form that can be stored.
type conclusion struct {
	Findings []storedFinding
	Skipped  []Skipped
	// Whole is false if the pass reported something that this form would lose.
	Whole bool
}

type storedFinding struct {
	Tier               Tier
	Signal             Signal
	Path, Key, Message string
	Line               int
	Fix                *Fix
}

func (s storedFinding) of(rule Rule) Finding {
	return Finding{
		Type: rule.Type, Rule: rule.name(), Tier: s.Tier, Signal: s.Signal,
		Path: s.Path, Key: s.Key, Message: s.Message, Line: s.Line, Fix: s.Fix,
	}
}

// runOrRecall runs the pass's rule, unless an earlier process ran it in the same way on the same tree.
func (p *Pass) runOrRecall(ctx context.Context, opts Options) error {
	if !p.rule.Pure || !p.Recall || p.About != nil {
		return p.rule.Run(ctx, p)
	}
	ran := false
	name := fmt.Sprintf("conclusion %s %t %v %q %q", p.rule.name(), p.Fixes, p.Thresholds, opts.Paths, opts.Ignore)
	c, err := tree.Conclude(ctx, p.Tree, name, func() (conclusion, error) {
		ran = true
		err := p.rule.Run(ctx, p)
		return p.conclusion(), err
	})
	switch {
	case ran || err != nil:
		return err
	case !c.Whole:
		return p.rule.Run(ctx, p)
	}
	for _, f := range c.Findings {
		p.findings = append(p.findings, f.of(p.rule))
	}
	p.skipped = append(p.skipped, c.Skipped...)
	return nil
}

func (p *Pass) conclusion() conclusion {
	c := conclusion{Skipped: append([]Skipped(nil), p.skipped...), Whole: p.fault == "" && p.account == ""}
	for _, f := range p.findings {
		stored := storedFinding{f.Tier, f.Signal, f.Path, f.Key, f.Message, f.Line, f.Fix}
		c.Findings = append(c.Findings, stored)
		c.Whole = c.Whole && reflect.DeepEqual(f, stored.of(p.rule))
	}
	return c
}
