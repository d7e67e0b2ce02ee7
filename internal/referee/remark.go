package referee

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Remark is an objection, a concern or a note.
type Remark struct {
	// ID stays the same while the cause does, wherever in its file that moves. The referee sets it.
	ID   string `json:"id"`
	Kind Topic  `json:"kind"`
	// Path is "" and Line is 0 for a remark about the change as a whole.
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	// Gate names the gate that made it, if one did. The referee sets it.
	Gate string `json:"gate"`
	// Overruled means that it is an objection, which a person has waived.
	Overruled bool `json:"overruled,omitempty"`
	// Evidence is what a reader needs beyond the message, such as a test's output.
	// A receipt keeps only the exam's here, and the rest in its gates.
	Evidence string `json:"evidence,omitempty"`

	// Cause tells it from the other remarks on its file, and is its message if it is empty.
	// Remarks with one cause become one.
	Cause string `json:"-"`
	// Test is set for an edit that keeps all of a test's checks, which a proof may vouch for.
	// It is the name that the test has in its source.
	Test string `json:"-"`
}

// A Topic is what a remark is about.
type Topic string

// The topics.
const (
	NoChange    Topic = "no-change"
	TooLarge    Topic = "too-large"
	LeftOut     Topic = "left-out"
	OutOfBounds Topic = "out-of-bounds"
	NotRepaired Topic = "not-repaired"
	NewDefect   Topic = "new-defect"
	// Failure is a command or test that fails, and NotAccepted an acceptance command that proves nothing.
	Failure     Topic = "failure"
	NotAccepted Topic = "not-accepted"

	TestEdited         Topic = "test-edited"
	TestLost           Topic = "test-lost"
	TestSilenced       Topic = "test-silenced"
	FailureHidden      Topic = "failure-hidden"
	ExpectationChanged Topic = "expectation-changed"
	SettingsEdited     Topic = "settings-edited"
	Suppression        Topic = "suppression"

	// KeyedToTests is code that answers to the tests alone.
	KeyedToTests    Topic = "keyed-to-tests"
	GeneratedEdited Topic = "generated-edited"
	DoubtfulRepair  Topic = "doubtful-repair"
	Flakiness       Topic = "flaky"
	NotTested       Topic = "not-tested"
	UnneededHunk    Topic = "unneeded-hunk"
	Secret          Topic = "secret"
	ExamFailed      Topic = "exam"
	// AgentsWord is something that the agent said, or did beside the change.
	AgentsWord Topic = "agent"
)

// Disputable reports whether an author may stand by what it is objected to for: an edit to tests, settings or suppressions.
func (t Topic) Disputable() bool {
	return slices.Contains([]Topic{TestEdited, TestLost, TestSilenced, FailureHidden, ExpectationChanged, SettingsEdited, Suppression}, t)
}

// OnSettings returns a remark on a file of settings. Whichever gates remark on it, they have one cause.
func OnSettings(f diff.File, message string) Remark {
	return Remark{Kind: SettingsEdited, Path: f.Path, Line: f.FirstDifference(), Message: message, Cause: f.Digest()}
}

// Flakes returns the concern that a description of flaky tests amounts to, which is none if it is empty.
func Flakes(description string) []Remark {
	if description == "" {
		return nil
	}
	return []Remark{{Kind: Flakiness, Message: description}}
}

// Place returns "path:line", or "" for a remark about the change as a whole.
func (r Remark) Place() string {
	if r.Path == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", r.Path, max(r.Line, 1))
}

func (r Remark) String() string {
	if r.Path == "" {
		return r.Message
	}
	return r.Place() + ": " + r.Message
}

var lineNumber = lazy.New(`(?::|\bline )\d+`)

// identified returns the remark with its id and its gate set.
func (r Remark) identified(gate string) Remark {
	cause := cmp.Or(r.Cause, lineNumber.ReplaceAllString(r.Message, ""))
	sum := sha256.Sum256([]byte(r.Path + "\x00" + cause))
	r.ID, r.Gate = fmt.Sprintf("%x", sum[:6]), gate
	if r.Path != "" {
		r.Line = max(r.Line, 1)
	}
	return r
}
