// Package report holds a result for each test, and reads the formats that runners of any language write them in.
package report

import (
	"fmt"
	"strings"
)

// A Status is how one test came out.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"
	// Error means that a file or package broke outside its tests, as when it cannot be
	// built or loaded. Any number of tests may lie behind it.
	Error Status = "error"
)

// Failed reports whether the status is [Fail] or [Error].
func (s Status) Failed() bool { return s == Fail || s == Error }

// A Test is the result of one test.
type Test struct {
	// Unit is its file, package or class. Name is its full name there, or "" if the result is the whole unit's.
	Unit string `json:"unit"`
	Name string `json:"name"`
	// Repeat counts the earlier tests of the same unit and name.
	Repeat int    `json:"repeat,omitempty"`
	Status Status `json:"status"`
	// Flaky means that it failed, and then passed on the same files.
	Flaky bool `json:"flaky,omitempty"`
	// Message is what the runner said of a failure.
	Message string `json:"message,omitempty"`
	// Selector is what its toolchain needs to run it again without the rest, or "" if it cannot.
	Selector string `json:"selector,omitempty"`
}

// ID tells the test from every other of its run, and is the same in every run.
func (t Test) ID() string {
	id := t.Unit + t.Name
	if t.Unit != "" && t.Name != "" {
		id = Join(t.Unit, t.Name)
	}
	if t.Repeat > 0 {
		id += fmt.Sprintf(" (#%d)", t.Repeat+1)
	}
	return id
}

const separator = " > "

// Join returns the full name of a test that lies in groups.
func Join(names ...string) string { return strings.Join(names, separator) }

// A Report is what one start of a runner gave. One with no tests shows that the runner ran none.
type Report struct {
	// Runner names the runner or, for a runner that dojo does not know, the format.
	Runner string `json:"runner"`
	// Toolchain names the one that read the report, or is "" for a file that the settings name.
	Toolchain string `json:"toolchain"`
	Tests     []Test `json:"tests"`
	// Unfinished, if set, says why there may be tests that have no result.
	Unfinished string `json:"unfinished,omitempty"`
}

// Number sets [Test.Repeat] throughout the reports of one command.
func Number(reports []Report) {
	// A test's own name may look like the id of a repeat, so it is the ids that are counted.
	next, taken := map[string]int{}, map[string]bool{}
	for _, r := range reports {
		for i := range r.Tests {
			t := &r.Tests[i]
			t.Repeat = 0
			first := t.ID()
			t.Repeat = next[first]
			for taken[t.ID()] {
				t.Repeat++
			}
			next[first], taken[t.ID()] = t.Repeat+1, true
		}
	}
}

// MaxMessage is how many bytes of a failure's message are worth keeping.
const MaxMessage = 2000

// A Message collects the first lines of what a runner says of a test.
type Message struct{ text strings.Builder }

// Add adds a line, unless there is enough already. A line is never cut, since half a secret could not be masked.
func (m *Message) Add(line string) {
	if m.text.Len() < MaxMessage {
		m.text.WriteString(line + "\n")
	}
}

func (m *Message) String() string { return strings.TrimSpace(m.text.String()) }
