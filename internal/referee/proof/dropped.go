package proof

import (
	"context"
	"fmt"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
)

// alteredConstants returns the lines of the constants that a file had before, with other values.
func alteredConstants(f diff.File) map[int]bool {
	valuesOf := func(src []byte) (values map[string]string, lines map[string][]int) {
		values, lines = map[string]string{}, map[string][]int{}
		functions, err := functionsIn(f.Path, src)
		if err != nil {
			return nil, nil
		}
		byLine := map[int]string{}
		for _, m := range functions[0].breaks(func(b syntax.Break) bool { return b.Kind == syntax.ValueChanged }) {
			byLine[m.Line] += m.value() + "\n"
		}
		for _, d := range definitionsIn(f.Path, src) {
			if d.Kind != syntax.Assign {
				continue
			}
			name := d.Owner + "." + d.Name
			for line := d.Line; line <= d.End; line++ {
				values[name] += byLine[line]
				lines[name] = append(lines[name], line)
			}
		}
		return values, lines
	}
	before, _ := valuesOf(f.Before)
	after, lines := valuesOf(f.After)
	altered := map[int]bool{}
	for name, was := range before {
		for _, line := range lines[name] {
			altered[line] = altered[line] || was != after[name]
		}
	}
	return altered
}

// dropped returns a break of the base for each function, value and guard that the change has nothing in the place of.
func (p *prover) dropped() (mutants []mutant) {
	before, after := p.inventories()
	for _, f := range p.files {
		if f.Role != diff.Code || !f.ChangesProduct() {
			continue
		}
		inRemovedLines := onLines(diff.File{Before: f.After, After: f.Before})
		functions, _ := functionsIn(f.Path, f.Before) // what cannot be parsed cannot be broken
		for _, fn := range functions {
			fewer := after.functions[fn.bare()] < before.functions[fn.bare()]
			if after.functions[fn.bare()] == 0 || fewer && after.behaviours[fn.behaviour()] == 0 {
				mutants = append(mutants, fn.breaks(isCrash)...)
				continue
			}
			for _, m := range fn.breaks(inRemovedLines) {
				lostGuard := m.Kind == syntax.GuardDropped && after.branches < before.branches
				if lostGuard || m.Kind == syntax.ValueChanged && !after.has(m) {
					mutants = append(mutants, m)
				}
			}
		}
	}
	return mutants
}

// examineDropped raises a concern for what a refactoring takes out, if the base's tests never relied on it.
// Breaking the new code cannot show that, since it is no longer there to break.
func (p *prover) examineDropped(ctx context.Context, old lab.Sample) error {
	const most = 12
	for i, m := range p.dropped() {
		remark := referee.Remark{Kind: referee.NotTested, Path: m.in.path, Line: m.Line}
		if i == most || p.outOfTime() {
			remark.Message = "more of the old code is gone than dojo has examined, from here on"
			p.concerns = append(p.concerns, remark)
			break
		}
		broken, err := p.Replace(ctx, p.Base.Commit, m.in.path, m.Apply(m.in.src))
		if err != nil {
			return err
		}
		r, _, err := p.reactTo(ctx, broken, old, 0)
		if err != nil {
			return err
		}
		if r == missed {
			remark.Message = fmt.Sprintf("code that stood here is gone, and no test would miss it: the base passes with %s", m.What)
			p.concerns = append(p.concerns, remark)
		}
	}
	return nil
}
