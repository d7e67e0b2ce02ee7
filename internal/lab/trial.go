package lab

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A State is how a command came out.
type State string

// The states. Only the first is a pass, and only the second shows a failure.
const (
	Passed State = "passed"
	Failed State = "failed"
	// NotSetUp means that the command never started, for want of its program.
	NotSetUp State = "not set up"
	TimedOut State = "timed out"
	// CutShort means that it went past another limit, or that a runner ended before its last test.
	CutShort State = "cut short"
	// NoTests means that it started a runner, which found no test or skipped them all.
	NoTests State = "no tests"
)

// A Trial is what came of one command.
type Trial struct {
	workspace.Outcome
	// Reports has one for each start of a runner. With none, the exit code is all that is known.
	Reports []report.Report `json:"reports"`
	// Flaky means that it failed, and then passed on the same files. The outcome is the pass.
	Flaky bool `json:"flaky"`
	// EndsInRunner means that nothing in the command comes after the tests that failed.
	EndsInRunner bool `json:"ends_in_runner"`
	// Took is how long one run of the command took.
	Took time.Duration `json:"took"`
}

// State returns how the command came out. A test that fails counts, whatever the exit code.
func (t Trial) State() State {
	const cannotRun, notFound = 126, 127
	switch {
	case t.Past == workspace.Time:
		return TimedOut
	case t.Past != "":
		return CutShort
	case len(t.Failures()) > 0:
		return Failed
	case t.Unfinished() != "":
		return CutShort
	case len(t.Reports) == 0 && (t.Exit == cannotRun || t.Exit == notFound):
		return NotSetUp
	case t.Exit != 0:
		return Failed
	case len(t.Reports) > 0 && len(t.With(report.Pass)) == 0:
		return NoTests
	}
	return Passed
}

// Passed reports whether the state is [Passed].
func (t Trial) Passed() bool { return t.State() == Passed }

// Tests returns the result of each test.
func (t Trial) Tests() (tests []report.Test) {
	for _, r := range t.Reports {
		tests = append(tests, r.Tests...)
	}
	return tests
}

// ByID returns the result of each test, by its id.
func (t Trial) ByID() map[string]report.Test {
	tests := map[string]report.Test{}
	for _, test := range t.Tests() {
		tests[test.ID()] = test
	}
	return tests
}

// With returns the tests that have one of some statuses.
func (t Trial) With(statuses ...report.Status) []report.Test {
	return slices.DeleteFunc(t.Tests(), func(test report.Test) bool { return !slices.Contains(statuses, test.Status) })
}

// Failures returns the tests that failed, and the files or packages that broke outside their tests.
func (t Trial) Failures() []report.Test { return t.With(report.Fail, report.Error) }

// Unfinished says why a runner may have left tests out, or returns "".
func (t Trial) Unfinished() string {
	for _, r := range t.Reports {
		if r.Unfinished != "" {
			return r.Unfinished
		}
	}
	return ""
}

// Gap says why some of what the command would run may not have run, or returns "" if all of it did.
func (t Trial) Gap() string {
	unloaded := t.With(report.Error)
	switch {
	case t.Past != "":
		return "it ran past " + string(t.Past)
	case t.Unfinished() != "":
		return t.Unfinished()
	case len(unloaded) > 0:
		return "some tests cannot run: " + Names(unloaded)
	case t.State() == NotSetUp:
		return "it cannot be started"
	case t.Exit != 0 && len(t.Failures()) == 0:
		return "it fails outside any test that dojo has a result for"
	case t.Exit != 0 && !t.EndsInRunner:
		return "dojo cannot show that what comes after the failing tests ran, and passed"
	}
	return ""
}

// String says how the command came out and, unless it passed, what is known of the cause.
func (t Trial) String() string {
	passed, skipped := len(t.With(report.Pass)), len(t.With(report.Skip))
	switch state := t.State(); {
	case state == Passed && t.Flaky:
		return fmt.Sprintf("`%s` is flaky: it failed once and passed once on the same commit", t.Command)
	case state == Passed && len(t.Reports) == 0:
		return fmt.Sprintf("`%s` passed, going by its exit code alone: it gives no result for each test", t.Command)
	case state == Passed && skipped > 0:
		return fmt.Sprintf("`%s` passed: %s, and %d skipped", t.Command, display.GroupedCount(passed, "test"), skipped)
	case state == Passed:
		return fmt.Sprintf("`%s` passed: %s", t.Command, display.GroupedCount(passed, "test"))
	case state == NoTests && skipped > 0:
		return fmt.Sprintf("`%s` ran no tests, and skipped %d", t.Command, skipped)
	case state == NoTests:
		return fmt.Sprintf("`%s` ran no tests", t.Command)
	case !t.Succeeded():
		return strings.TrimSpace(t.Unfinished() + "\n" + t.Outcome.String())
	case state == Failed:
		return fmt.Sprintf("`%s` ended with exit code 0, but these fail: %s", t.Command, Names(t.Failures()))
	}
	return fmt.Sprintf("`%s` ended with exit code 0, but %s", t.Command, t.Unfinished())
}

// Names lists the ids of the first few of some tests.
func Names(tests []report.Test) string {
	const most = 10
	var names []string
	for _, t := range tests[:min(len(tests), most)] {
		names = append(names, display.OneLine(t.ID()))
	}
	if len(tests) > most {
		names = append(names, fmt.Sprintf("and %d more", len(tests)-most))
	}
	return strings.Join(names, ", ")
}

// Messages returns what the runner said of the first few of some failures, which the end of its output may not show.
func Messages(failures []report.Test) string {
	const mostTests, mostLines = 3, 12
	var said []string
	for _, t := range failures {
		if t.Message != "" && len(said) < mostTests {
			lines := slices.Insert(strings.Split(t.Message, "\n"), 0, display.OneLine(t.ID())+":")
			said = append(said, strings.Join(lines[:min(len(lines), mostLines)], "\n    "))
		}
	}
	return strings.Join(said, "\n")
}

// A Run is what came of some commands on one tree.
type Run struct {
	// Setup is the setup command that failed, if one did. Nothing else ran then.
	Setup *workspace.Outcome `json:"setup"`
	// Missing names what the checkout lacked.
	Missing []string `json:"missing"`
	// Releases has an entry for each dependency in the order's inventory, which is "" if that is not installed.
	Releases []string `json:"-"`
	// Trials has an entry for each command.
	Trials []Trial `json:"trials"`

	// conditions stands for the tools, environment and dependencies of the run.
	// It is "" if no result may be kept or recalled under them.
	conditions string
	// refused holds the hosts that the sandbox kept it from.
	refused []string
}

// Passed reports whether every command ran and passed.
func (r Run) Passed() bool {
	_, failed := r.FirstFailure()
	return r.Setup == nil && !failed
}

// Steady reports whether every command passed at the first try.
func (r Run) Steady() bool {
	return r.Passed() && !slices.ContainsFunc(r.Trials, func(t Trial) bool { return t.Flaky })
}

// FirstFailure returns the first command that did not pass.
func (r Run) FirstFailure() (trial Trial, failed bool) {
	for _, t := range r.Trials {
		if !t.Passed() {
			return t, true
		}
	}
	return Trial{}, false
}

var plainName = lazy.New(`^\w[\w.+-]*(?:\s|$)`)

// MayLack returns the program that the command begins with, if it ended as it would without that program. Otherwise it returns "".
// A script with a path does not count, since that may be the very thing that a task is to add.
func (t Trial) MayLack() string {
	if t.State() != NotSetUp {
		return ""
	}
	return strings.TrimSpace(plainName.FindString(t.Command))
}
