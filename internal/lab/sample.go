package lab

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/lang/report"
)

// A Sample is some tests, and the quickest way to run them.
type Sample struct {
	Tests    []report.Test
	Commands []string
	// Only is nil if the commands have to run whole.
	Only     Selection
	Patience time.Duration
	// Shuffled has each repeat run the tests in another order.
	Shuffled bool
}

// Sample returns a sample of some of a run's tests. It keeps the commands that have
// them, and those before that have no tests, which may build the code.
func (r Run) Sample(tests []report.Test) Sample {
	s := Sample{Tests: tests, Only: Selection{}, Patience: Patience(r.Trials...)}
	var builds []string
	selectable := true
	for _, trial := range r.Trials {
		results := trial.ByID()
		if len(trial.Reports) == 0 {
			builds = append(builds, trial.Command)
		}
		if !slices.ContainsFunc(tests, func(t report.Test) bool { return results[t.ID()].Status != "" }) {
			continue
		}
		s.Commands = slices.Concat(s.Commands, builds, []string{trial.Command})
		builds = nil
		only := trial.Select(tests)
		selectable = selectable && only != nil
		for toolchain, selectors := range only {
			s.Only[toolchain] = append(s.Only[toolchain], selectors...)
		}
	}
	if !selectable {
		s.Only = nil
	}
	return s
}

// Whole returns the sample with its tests run among all the others, as some need to be.
func (s Sample) Whole() Sample {
	s.Only = nil
	return s
}

// Shuffle returns the whole sample, with its tests in a random order.
func (s Sample) Shuffle() Sample {
	s.Only, s.Shuffled = nil, true
	return s
}

// Order returns the order to run the sample once on a commit. See [Order.Repeat].
func (s Sample) Order(commit string, repeat int) Order {
	order := Order{
		Commit: commit, Commands: s.Commands, Only: s.Only, Repeat: repeat,
		Once: true, KeepGoing: true, TestsOnly: true, Timeout: s.Patience,
	}
	if s.Shuffled {
		// The seeds are spread out, since Java's generator begins with the same numbers from seeds that lie close together.
		order.Shuffle = 1 + rand.New(rand.NewPCG(uint64(repeat), 0)).IntN(math.MaxInt32)
	}
	return order
}

// Patience returns how long an experiment waits for the commands of some trials.
// Old code and code that is broken on purpose may never end.
func Patience(trials ...Trial) time.Duration {
	var longest time.Duration
	for _, t := range trials {
		longest = max(longest, t.Took)
	}
	return 20*time.Second + 5*longest
}

// Results are how the tests of a run came out.
type Results struct {
	// ByID has the failure of a test that more than one command ran, if it has one.
	ByID map[string]report.Test
	// Unbuilt means that some tests did not build or load, and Hung that a command went past a limit.
	Unbuilt, Hung bool
	// NotSetUp means that a setup command failed, which counts as Unbuilt too.
	NotSetUp bool
}

// Results returns those of all the run's commands together.
func (r Run) Results() Results {
	results := Results{ByID: map[string]report.Test{}, Unbuilt: r.Setup != nil, NotSetUp: r.Setup != nil}
	for _, trial := range r.Trials {
		for id, test := range trial.ByID() {
			if !results.ByID[id].Status.Failed() {
				results.ByID[id] = test
			}
		}
		failsOutsideTests := trial.Exit != 0 && trial.Past == "" && len(trial.Failures()) == 0
		results.Unbuilt = results.Unbuilt || len(trial.With(report.Error)) > 0 || failsOutsideTests
		results.Hung = results.Hung || trial.Past != ""
	}
	return results
}

// With returns those of some tests that have a status.
func (r Results) With(status report.Status, tests []report.Test) []report.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(t report.Test) bool { return r.ByID[t.ID()].Status != status })
}

// Passes reports whether all of some tests passed.
func (r Results) Passes(tests []report.Test) bool {
	return len(r.With(report.Pass, tests)) == len(tests)
}

// SteadyPasses returns the named tests that passed, at the first try.
func (r Run) SteadyPasses() (tests []report.Test) {
	seen := map[string]bool{}
	for _, trial := range r.Trials {
		for _, t := range trial.With(report.Pass) {
			if t.Name != "" && !t.Flaky && !seen[t.ID()] {
				seen[t.ID()] = true
				tests = append(tests, t)
			}
		}
	}
	return tests
}
