package commands

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
)

// A pair is one command, by its place in the list, on the base and on the change.
type pair struct {
	index      int
	base, head lab.Trial
	// keptGoing means that both were run past their failing tests.
	keptGoing bool
	// backlog has the linters that were let through, if any were.
	backlog backlog
}

func (j *judgement) judgeCommand(ctx context.Context, i int) (referee.Verdict, error) {
	head := j.head.Trials[i]
	if j.base.Setup != nil {
		return withoutBase(head), nil
	}
	p := pair{index: i, base: j.base.Trials[i], head: head}
	if verdict, settled, err := j.pastBacklog(ctx, &p); err != nil || settled {
		return verdict, err
	}
	doubt := p.flakiness()
	if err := j.keepGoing(ctx, &p); err != nil {
		return referee.Verdict{}, err
	}
	if verdict, settled := p.failures(); settled {
		if fresh := p.fresh(); verdict.Objects() && len(fresh) > 0 {
			verdict.Objections[0].Path, verdict.Objections[0].Line = j.Locate(ctx, fresh[0])
		}
		return verdict, nil
	}
	verdict, err := j.losses(ctx, p)
	verdict.Concerns = append(verdict.Concerns, referee.Flakes(cmp.Or(doubt, p.flakiness()))...)
	return p.explain(verdict), err
}

// withoutBase judges a command that never ran on the base, which therefore excuses nothing.
func withoutBase(head lab.Trial) referee.Verdict {
	switch head.State() {
	case lab.Passed:
		verdict := referee.Passf("%v; the base cannot be set up, so there is nothing to compare", head)
		verdict.Concerns = referee.Flakes(pair{head: head}.flakiness())
		return verdict
	case lab.NoTests:
		return referee.Skipf("not tested: %v", head)
	default:
		return referee.Failf(referee.Failure, "%v", head)
	}
}

// mayHideSteps reports whether tests fail on both sides, and may have kept the rest of the command from running.
func (p pair) mayHideSteps() bool {
	stopped := func(t lab.Trial) bool { return t.Gap() != "" && t.Past == "" && len(t.With(report.Error)) == 0 }
	return len(p.base.Failures()) > 0 && len(p.head.Failures()) > 0 && (stopped(p.base) || stopped(p.head))
}

// keepGoing replaces a pair with runs that go on past the failing tests, if those may hide something and the change has broken none.
func (j *judgement) keepGoing(ctx context.Context, p *pair) error {
	if !p.mayHideSteps() || len(p.broken()) > 0 {
		return nil
	}
	base, err := j.Do(ctx, lab.Order{Commit: j.Base.Commit, Commands: j.commands, KeepGoing: true, Bypass: p.backlog.bypass})
	if err != nil {
		return err
	}
	head, err := j.Do(ctx, lab.Order{Commit: j.Head.Commit, Commands: j.commands, KeepGoing: true, Bypass: p.backlog.bypass})
	if err != nil || base.Setup != nil || head.Setup != nil {
		return err
	}
	// A run that passes only when it is told to keep going shows nothing of the failure that was seen.
	if again := head.Trials[p.index]; len(again.Failures()) > 0 {
		p.base, p.head, p.keptGoing = base.Trials[p.index], again, true
	}
	return nil
}

// broken returns the tests that pass on the base and fail on the change.
func (p pair) broken() []report.Test {
	before := p.base.ByID()
	return slices.DeleteFunc(p.head.Failures(), func(t report.Test) bool { return before[t.ID()].Status != report.Pass })
}

// fresh returns the tests that fail on the change, and did not on the base, where they may have been in another file.
func (p pair) fresh() []report.Test {
	before, after := p.base.ByID(), p.head.ByID()
	departed := map[string]int{} // by name, the base's failures whose ids the change lacks
	for _, t := range p.base.With(report.Fail) {
		if _, present := after[t.ID()]; !present {
			departed[t.Name]++
		}
	}
	return slices.DeleteFunc(p.head.Failures(), func(t report.Test) bool {
		was, present := before[t.ID()]
		if !present && departed[t.Name] > 0 {
			departed[t.Name]--
			return true
		}
		return was.Status.Failed()
	})
}

// stopsAlike reports whether all that fails on the base still fails, so that the change has opened the way to no old failure.
func (p pair) stopsAlike() bool {
	old, now := p.base.Failures(), p.head.ByID()
	mended := slices.ContainsFunc(old, func(t report.Test) bool { return !now[t.ID()].Status.Failed() })
	return len(old) > 0 && !mended && p.base.Past == ""
}

// failures settles the verdict, unless the change came to its end with no failure but the base's.
func (p pair) failures() (verdict referee.Verdict, settled bool) {
	fresh, missing := p.fresh(), p.lost()
	baseWhole, headWhole := p.base.Gap() == "", p.head.Gap() == ""
	// Behind a base that stops early may lie old failures, which the change is not to blame for reaching.
	changeToBlame := baseWhole || len(p.broken()) > 0 || len(missing) > 0 || p.stopsAlike()
	baseEnded := p.base.Past == "" && p.base.Unfinished() == ""
	switch {
	case len(fresh) > 0 && changeToBlame:
		evidence := strings.TrimSpace(lab.Messages(fresh) + "\n" + p.head.String())
		return referee.Failf(referee.Failure, "newly failing: %s\n%s", lab.Names(fresh), evidence), true
	case headWhole && len(fresh) == 0:
		return verdict, false
	case baseWhole && len(p.base.Failures()) == 0:
		return referee.Failf(referee.Failure, "%v", p.head), true
	case baseWhole && p.keptGoing:
		const later = "past the tests that fail on the base too, the base passes and the change does not: %v"
		return referee.Failf(referee.Failure, later, p.head), true
	case baseWhole && (len(missing) > 0 || p.head.Past != "" || len(p.head.Failures()) == 0):
		return referee.Failf(referee.Failure, "the base fails some tests, but the change does not get as far: %v", p.head), true
	case baseEnded && len(missing) > 0 && len(p.head.Tests()) == 0:
		return referee.Failf(referee.Failure, "the base fails too, but the change does not get as far as its tests: %v", p.head), true
	case headWhole:
		const unreached = "not tested: these fail, and the base does not get as far as them: %s\n%v"
		return referee.Skipf(unreached, lab.Names(fresh), p.head), true
	}
	return referee.Skipf("not tested: the base does not pass either, and on the change %s.\n%v", p.head.Gap(), p.head), true
}

// passed is the verdict on a change that lost nothing.
func (p pair) passed() referee.Verdict {
	old := p.head.Failures()
	switch {
	case len(p.head.Reports) > 0 && len(p.head.With(report.Pass)) == 0 && len(old) > 0:
		return referee.Skipf("not tested: `%s` passes no test, on the base either: %s", p.head.Command, lab.Names(old))
	case len(old) > 0:
		return referee.Passf("`%s` has no new failure; these fail on the base too: %s", p.head.Command, lab.Names(old))
	case p.head.State() == lab.NoTests:
		return referee.Skipf("not tested: %v", p.head)
	}
	return referee.Passf("%v", p.head)
}

// flakiness describes what is flaky on the change and was not seen to be on the base, or returns "".
func (p pair) flakiness() string {
	before := p.base.ByID()
	flakes := p.head.Flakes()
	fresh := slices.DeleteFunc(slices.Clone(flakes), func(t report.Test) bool { return before[t.ID()].Flaky })
	switch {
	case len(fresh) > 0:
		return "these tests both failed and passed on it: " + lab.Names(fresh)
	case len(flakes) == 0 && p.head.Flaky && !p.base.Flaky:
		return fmt.Sprintf("`%s` both failed and passed on it", p.head.Command)
	}
	return ""
}
