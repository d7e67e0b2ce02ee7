package referee

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Kind is a sort of work, which has its own proof.
type Kind string

// The kinds.
const (
	Change   Kind = "change"
	Refactor Kind = "refactor"
	Test     Kind = "test"
	Flaky    Kind = "flaky"
	Upgrade  Kind = "upgrade"
)

// Kinds lists the kinds.
func Kinds() []Kind { return []Kind{Change, Refactor, Test, Flaky, Upgrade} }

// ParseKind returns the kind that has a name, in any letter case. With no name it is [Change].
func ParseKind(name string) (Kind, error) {
	switch kind := Kind(strings.ToLower(strings.TrimSpace(name))); {
	case kind == "":
		return Change, nil
	case slices.Contains(Kinds(), kind):
		return kind, nil
	}
	return "", fault.Input("usage", "%q is no kind of work: choose change, refactor, test, flaky or upgrade", name)
}

// Options say what a change was meant to do and was allowed to touch.
type Options struct {
	// Kind chooses the proof. If it is empty, it is [Change].
	Kind Kind
	// Request is what was asked for, in words. It may name a flaky test or a dependency.
	Request string
	// Findings must be repaired.
	Findings []check.Finding
	// Calls are the runs of the rules that reported them.
	Calls []check.Call
	// Failing are the ids of tests that fail on the base, and must no longer. Culprit is the commit that broke them, if that is known.
	Failing []string
	Culprit string
	// Flaky are the ids of the tests that a [Flaky] change is to mend.
	Flaky []string
	// Fix is the past commit that the new tests of a [Test] change are to guard.
	Fix string
	// Scopes say what may change. A path needs only one of them to allow it,
	// and with none, anything unprotected may change.
	Scopes []Scope
	// Acceptance commands must fail before the change and pass after it.
	Acceptance []string
	// AllowTestChanges makes concerns of the objections to tests that are removed or expect something else.
	AllowTestChanges bool
	// Upkeep lets protected files change, as a concern, if no code changes with them.
	Upkeep bool
	// Waived holds the ids of the objections and concerns that a person has set aside.
	Waived []string
	// Replayed marks changes that have each passed on another base. What is
	// left to show is that they still hold together on this one.
	Replayed bool
	// Exam is nil if no examiner was asked.
	Exam *Exam
	// Examiner, if set, is how [Referee.Verify] gets the exam, once it knows the base.
	Examiner Examiner

	Author Author
}

// An Author is what is known of whoever made a change, beyond the change itself.
type Author struct {
	// Builtin means that dojo's own fixer made it.
	Builtin bool `json:"-"`
	// Dispute is the author's reason for standing by its edits to tests, settings and suppressions, or against the exam.
	Dispute string `json:"dispute"`
	// Untestable is its reason that no test can show the change.
	Untestable string `json:"untestable"`
	// Unfinished says how its run ended, if that was not in good order.
	Unfinished string `json:"unfinished"`
	// SawExam means that it was shown one test of the exam.
	SawExam bool `json:"saw_exam"`
	// Setback says what went wrong when it was sent back with a change that had passed.
	Setback string `json:"setback"`
	// Confinement says whether its writes were limited.
	Confinement string `json:"confinement"`
	// Warnings are things that happened outside the change while it worked.
	Warnings []string `json:"warnings"`
	// LeftOut is what it made that the change lacks.
	LeftOut workspace.LeftOut `json:"left_out,omitzero"`
}

// A Scope bounds a change.
type Scope struct {
	// DocsOnly allows only documentation and comments to change.
	DocsOnly bool `json:"docs_only"`
	// AddOnly allows lines to be added, and none to be changed or removed.
	AddOnly bool `json:"add_only"`
	// Paths, if any, are the only places that may change.
	Paths []string `json:"paths"`
	// Named are protected files that may change. Paths name them too.
	Named []string `json:"named"`
}

// Names reports whether the scope picks out a file on purpose, as the paths
// "Makefile" and ".github/**" do, and not by the way, as "**" and "src" do.
func (s Scope) Names(name string) bool {
	return tree.Match(s.Named, name) || slices.ContainsFunc(s.Paths, func(pattern string) bool {
		if !tree.Match([]string{pattern}, name) {
			return false
		}
		pattern = path.Clean(pattern)
		dir, _ := doublestar.SplitPattern(pattern + "/*")
		stem, _, _ := strings.Cut(path.Base(pattern), "*")
		namesFile := stem != "" && doublestar.MatchUnvalidated(pattern, name)
		return pattern == name || namesFile || diff.IsGuardedFolder(dir)
	})
}
