package proof

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
)

// breaks returns those of the function's breaks that keep selects.
func (f function) breaks(keep func(syntax.Break) bool) (found []mutant) {
	for _, b := range f.Breaks {
		if keep(b) {
			found = append(found, mutant{b, f})
		}
	}
	return found
}

func isCrash(b syntax.Break) bool   { return b.Kind == syntax.Crash }
func isEmptied(b syntax.Break) bool { return b.Kind == syntax.Emptied }

// isSubtle reports whether a break leaves the code running, so that only a check of its result notices.
func isSubtle(b syntax.Break) bool { return b.Kind != syntax.Crash }

// A mutant is the change's code, broken in one place.
type mutant struct {
	syntax.Break
	in function
}

func (m mutant) String() string { return fmt.Sprintf("%s (%s:%d)", m.What, m.in.path, m.Line) }

// apply returns a commit with the break in it. Unless commit is the change, the broken file gets the base's inline tests.
func (p *prover) apply(ctx context.Context, commit string, m mutant) (string, error) {
	content := m.Apply(m.in.src)
	i := slices.IndexFunc(p.files, func(f diff.File) bool { return f.Path == m.in.path })
	if commit != p.Head.Commit && i >= 0 && p.files[i].ChangesInlineTests() {
		content = syntax.WithTestsOf(m.in.path, content, p.files[i].Before)
	}
	return p.Replace(ctx, commit, m.in.path, content)
}

// A reaction is what some tests make of broken code.
type reaction int

const (
	// unknown means that it does not build, which shows nothing.
	unknown reaction = iota
	missed
	noticed
)

// react runs a sample on a commit with a break in it, and returns the tests that notice.
func (p *prover) react(ctx context.Context, commit string, s lab.Sample, m mutant) (reaction, []report.Test, error) {
	broken, err := p.apply(ctx, commit, m)
	if err != nil {
		return unknown, nil, err
	}
	return p.reactTo(ctx, broken, s, 0)
}

func (p *prover) reactTo(ctx context.Context, broken string, s lab.Sample, repeat int) (reaction, []report.Test, error) {
	o, err := p.try(ctx, broken, s, repeat)
	failed := o.With(report.Fail, s.Tests)
	switch {
	case err != nil:
		return unknown, nil, err
	case len(failed) > 0:
		return noticed, failed, nil
	case o.Hung:
		return noticed, nil, nil
	case o.Passes(s.Tests):
		return missed, nil, nil
	}
	return unknown, nil, nil
}

// A search is what came of trying breaks until one was caught.
type search struct {
	caught *mutant
	by     []report.Test
	// survived counts those that built and were missed, and survivor is the first of them.
	survived int
	survivor mutant
}

// firstCaught tries breaks in order, for as long as there is time.
func (p *prover) firstCaught(ctx context.Context, commit string, s lab.Sample, mutants []mutant) (found search, err error) {
	for _, m := range mutants {
		if p.outOfTime() {
			break
		}
		r, by, err := p.react(ctx, commit, s, m)
		if err != nil {
			return found, err
		}
		if r == noticed {
			found.caught, found.by = &m, by
			return found, nil
		}
		if r == missed {
			if found.survived == 0 {
				found.survivor = m
			}
			found.survived++
		}
	}
	return found, nil
}

// onLines returns a filter for the subtle breaks within the lines that a file has gained.
func onLines(f diff.File) func(syntax.Break) bool {
	added := diff.Numbers(f.Added())
	return func(b syntax.Break) bool { return b.Kind > syntax.Emptied && added[b.Line] }
}

// breaksInNewCode returns the first few ways to break what the change adds, the likeliest to be caught first.
func (p *prover) breaksInNewCode() []mutant {
	const most = 16
	isNew, named, isOld := p.newNames(), p.wordsOfNewTests(), p.keptAsItWas()
	var ofNamed, ofNew, inLines, ofChanged []mutant
	for _, f := range p.files {
		if f.Role != diff.Code || !f.ChangesProduct() || !f.New.Regular() {
			continue
		}
		changed, outside, _ := changedFunctions(f) // what cannot be parsed cannot be broken
		changed = slices.DeleteFunc(changed, isOld)
		revisions := revisionsIn(f)
		for _, fn := range changed {
			switch {
			case slices.ContainsFunc(revisions[fn.bare()], revision.ignoresNewParameter):
				// A test that notices it emptied checks only what the old code did.
			case isNew[fn.bare()] && named[fn.bare()]:
				ofNamed = append(ofNamed, fn.breaks(isEmptied)...)
			case isNew[fn.bare()] || !f.Old.Exists():
				ofNew = append(ofNew, fn.breaks(isEmptied)...)
			default:
				ofChanged = append(ofChanged, fn.breaks(isEmptied)...)
			}
		}
		inNewLines := onLines(f)
		for _, fn := range append(changed, outside) {
			inLines = append(inLines, fn.breaks(inNewLines)...)
		}
	}
	slices.SortStableFunc(inLines, func(a, b mutant) int { return int(a.Kind - b.Kind) })
	// Beside a new function, a test that notices an old one emptied may be checking only what the old code did.
	if len(ofNamed) > 0 {
		ofChanged = nil
	}
	first := func(mutants []mutant) []mutant { return mutants[:min(len(mutants), most/4)] }
	all := slices.Concat(first(ofNamed), first(ofNew), first(inLines), first(ofChanged), inLines[len(first(inLines)):])
	return all[:min(len(all), most)]
}
