package lab

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lang/report"
)

// try runs a command, and then again what failed.
//
// The failing tests are first run alone, and if they all fail again that is the answer. One that
// passes alone may still be broken by a test before it, so then the whole command is run again.
func (e *execution) try(ctx context.Context, command string) (Trial, error) {
	start, err := e.checkout.Now()
	if err != nil {
		return Trial{}, err
	}
	first, err := e.once(ctx, command, start, e.order.Only)
	settled := slices.Contains([]State{Passed, NoTests, NotSetUp}, first.State())
	if err != nil || e.order.Once || settled {
		return first, err
	}
	again := func(only Selection) (Trial, error) {
		if err := start.Return(ctx); err != nil {
			return Trial{}, err
		}
		if start, err = e.checkout.Now(); err != nil {
			return Trial{}, err
		}
		return e.once(ctx, command, start, only)
	}

	if only := first.Select(first.Failures()); only != nil && first.Past == "" {
		alone, err := again(only)
		if err != nil || failsAgain(first, alone) {
			return first, err
		}
	}
	second, err := again(e.order.Only)
	return merge(first, second), err
}

func failsAgain(first, second Trial) bool {
	later := second.ByID()
	return !slices.ContainsFunc(first.Failures(), func(t report.Test) bool { return !later[t.ID()].Status.Failed() })
}

// merge returns what two runs of a command show together, of which the first did not pass.
func merge(first, second Trial) Trial {
	merged, other := first, second
	firstCutShort := first.Past != "" || first.Unfinished() != "" && second.Past == ""
	if second.Passed() || firstCutShort {
		merged, other = second, first
	}
	merged.Flaky = second.Passed()
	others := other.ByID()
	for _, r := range merged.Reports {
		for i, t := range r.Tests {
			there := others[t.ID()].Status
			if t.Status == report.Pass && there.Failed() || t.Status.Failed() && there == report.Pass {
				r.Tests[i].Status, r.Tests[i].Flaky = report.Pass, true
			}
		}
	}
	return merged
}

// Flakes returns the tests that both failed and passed.
func (t Trial) Flakes() []report.Test {
	return slices.DeleteFunc(t.Tests(), func(test report.Test) bool { return !test.Flaky })
}

// Flakes returns the tests that both failed and passed, in any of the commands.
func (r Run) Flakes() (tests []report.Test) {
	for _, t := range r.Trials {
		tests = append(tests, t.Flakes()...)
	}
	return tests
}
