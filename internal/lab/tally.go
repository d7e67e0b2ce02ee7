package lab

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dojo/dojo/internal/lang/report"
)

// A Manner is a way to run a test. One that depends on the others may come out differently in each.
type Manner int

// The manners.
const (
	// InOrder is as the user's command has it.
	InOrder Manner = iota
	Alone
	Shuffled
	manners
)

func mannerOf(only Selection, shuffle int) Manner {
	switch {
	case only != nil:
		return Alone
	case shuffle != 0:
		return Shuffled
	}
	return InOrder
}

// A Count is how often a test has passed and failed.
type Count struct {
	Passed int `json:"passed,omitempty"`
	Failed int `json:"failed,omitempty"`
}

// Runs returns the number of both.
func (c Count) Runs() int { return c.Passed + c.Failed }

// A Tally is how one test has come out under one command, on one tree.
type Tally struct {
	// Test has the message of a failure, if there was one.
	Test   report.Test    `json:"test"`
	Counts [manners]Count `json:"counts"`
}

// Flaky returns the manner in which the test was seen to be flaky. It is if it has both passed and
// failed in one manner, or has failed in a shuffled order and passed in its own.
func (t Tally) Flaky() (_ Manner, flaky bool) {
	for _, m := range []Manner{InOrder, Alone} {
		if t.Counts[m].Passed > 0 && t.Counts[m].Failed > 0 {
			return m, true
		}
	}
	return Shuffled, t.Counts[Shuffled].Failed > 0 && t.Counts[InOrder].Passed > 0
}

// Tallies holds a tally for each command and test.
type Tallies map[string]Tally

// observe counts the results of one try of a command. One that was stopped may have failed its tests by that alone.
func (all Tallies) observe(trial Trial, m Manner) {
	if trial.Past != "" {
		return
	}
	for _, test := range trial.With(report.Pass, report.Fail) {
		one := Tally{Test: test}
		if test.Status == report.Pass {
			one.Counts[m].Passed++
		} else {
			one.Counts[m].Failed++
		}
		all.add(trial.Command+"\n"+test.ID(), one)
	}
}

func (all Tallies) add(key string, more Tally) {
	for m, count := range all[key].Counts {
		more.Counts[m].Passed += count.Passed
		more.Counts[m].Failed += count.Failed
	}
	more.Test.Message = cmp.Or(all[key].Test.Message, more.Test.Message)
	all[key] = more
}

// Flaky returns the tallies of the tests that are flaky, one for each, in the order of their ids.
func (all Tallies) Flaky() (flaky []Tally) {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if _, is := all[key].Flaky(); is {
			flaky = append(flaky, all[key])
		}
	}
	slices.SortStableFunc(flaky, func(a, b Tally) int { return cmp.Compare(a.Test.ID(), b.Test.ID()) })
	return slices.CompactFunc(flaky, func(a, b Tally) bool { return a.Test.ID() == b.Test.ID() })
}
