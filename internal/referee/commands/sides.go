package commands

import (
	"context"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
)

// Sides are one command on the base and on the change, as this gate compares them.
type Sides struct {
	Base, Head lab.Trial
	// OnlyBacklog means that the command runs nothing but linters, and fails on both sides for their old findings.
	OnlyBacklog bool
	Leniency    Leniency
}

// A Leniency is what a command is run past, because that fails on the base too.
type Leniency struct {
	keepGoing bool
	bypass    []string
}

// Apply returns an order that gets as far.
func (l Leniency) Apply(order lab.Order) lab.Order {
	order.KeepGoing = l.keepGoing
	if len(l.bypass) > 0 {
		// TestsOnly would put its own list in place of this one, and that lacks a compiler which also builds.
		order.Bypass, order.TestsOnly = l.bypass, false
	}
	return order
}

// PastOldFailures returns one command of a suite that was set up on both sides.
// Where the change stops short for what the base fails too, both are run past that.
func PastOldFailures(ctx context.Context, c *referee.Case, suite referee.Suite, index int) (Sides, error) {
	j := &judgement{Case: c, commands: suite.Commands, base: suite.Base, head: suite.Head}
	p := pair{index: index, base: suite.Base.Trials[index], head: suite.Head.Trials[index]}
	if p.head.Gap() == "" {
		return Sides{Base: p.base, Head: p.head}, nil
	}
	_, settled, err := j.pastBacklog(ctx, &p)
	if err == nil && !settled {
		err = j.keepGoing(ctx, &p)
	}
	return Sides{Base: p.base, Head: p.head, OnlyBacklog: settled, Leniency: p.leniency()}, err
}

func (p pair) leniency() Leniency { return Leniency{keepGoing: p.keptGoing, bypass: p.backlog.bypass} }
