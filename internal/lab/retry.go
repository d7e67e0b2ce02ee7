package lab

import (
	"context"
	"slices"
	"strings"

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
	first, err := e.once(ctx, command, start, nil)
	if state := first.State(); err != nil || e.order.Once || state == Passed || state == NoTests || state == NotSetUp {
		return first, err
	}
	again := func(only selection) (Trial, error) {
		if err := start.Return(ctx); err != nil {
			return Trial{}, err
		}
		if start, err = e.checkout.Now(); err != nil {
			return Trial{}, err
		}
		return e.once(ctx, command, start, only)
	}

	if only := selectFailures(first); only != nil {
		alone, err := again(only)
		if err != nil || failsAgain(first, alone) {
			return first, err
		}
	}
	second, err := again(nil)
	return merge(first, second), err
}

// maxSelected is as many tests as fit on a command line or in a pattern with room to spare.
const maxSelected = 100

// selectFailures returns the failing tests, or nil if they cannot all be run alone.
func selectFailures(t Trial) selection {
	if failures := len(t.Failures()); failures == 0 || failures > maxSelected || t.Past != "" {
		return nil
	}
	only := selection{}
	for _, r := range t.Reports {
		for _, test := range r.Tests {
			switch {
			case !test.Status.Failed() || slices.Contains(only[r.Toolchain], test.Selector):
			case test.Selector == "" || strings.Contains(test.Selector, "\n"):
				return nil
			default:
				only[r.Toolchain] = append(only[r.Toolchain], test.Selector)
			}
		}
	}
	return only
}

func failsAgain(first, second Trial) bool {
	later := second.ByID()
	return !slices.ContainsFunc(first.Failures(), func(t report.Test) bool { return !later[t.ID()].Status.Failed() })
}

// merge returns what two runs of a command show together, of which the first did not pass.
func merge(first, second Trial) Trial {
	merged, other := first, second
	if second.Passed() || first.Past != "" || first.Unfinished() != "" && second.Past == "" {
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
