// Package check finds problems. It says what a rule is, and runs rules over a tree.
// The built-in rules, a repository's own checks and a program's Go rules are all one
// kind of [Rule], and belong here with what they share: links, sites, doc chains and
// outlines. What is done about a finding does not: that is work, and the referee's.
package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Depth is how far `dojo work --depth` must reach to take in a rule.
type Depth int

// The depths, each including the ones before it.
const (
	DepthLinks Depth = iota + 1
	DepthDocs
	DepthFull
)

// A Rule finds one type of problem, whether it is built in or a repository's own. It reports and never prints.
type Rule struct {
	// Type names the problem, in capitals.
	Type string
	// Name tells the rule from others of its type. If it is empty, it is the type.
	Name string
	// Triggers are the occasions on which the rule runs, and it is told of each through
	// [Pass.Call]. A rule with none runs whenever files may have changed, and is told nothing.
	Triggers []Trigger
	// Pure rules read only the tree and their thresholds, so what they found in it may be kept for the next run.
	Pure bool
	// Costly rules run a command, which is too slow to do on every save.
	Costly bool
	// Slow rules are left out where the user waits for a commit to end.
	Slow bool
	// WholeTree means that the rule finds the same whatever it is told of a trigger and its files.
	WholeTree bool
	// Batched means that one task takes its findings in many files, and may repair only some.
	Batched bool
	// Command is what a batched rule runs.
	Command script.Call
	// Suite is set if the rule runs the repository's tests. It is then run only when it is asked for, and never by the referee.
	Suite *Suite
	// Doc is the rule's help text and its page in the manual, in Markdown.
	Doc   string
	Depth Depth
	// Thresholds are the defaults of the rule's numbers, by their names under [check.thresholds].
	Thresholds map[string]int

	// Subject is the title of a task and the subject of its commit, and
	// Instructions tell an agent how to go about it. {path} is filled in, and in the subject {tests} and {commit}.
	Subject, Instructions string
	// Template is another name under which a connected agent may ask for the rule's tasks.
	Template string
	// DocsOnly confines a repair to documentation and comments.
	DocsOnly bool
	// Scope, if set, returns the only paths that the repair of findings in a file may change.
	Scope func(path string) []string

	Run func(context.Context, *Pass) error

	// Repaired is asked about findings of base that head no longer has. It
	// objects to each that was removed or hidden rather than repaired.
	Repaired func(ctx context.Context, base, head *tree.Tree, findings []Finding) ([]Objection, error)
	// Doubts, if set, is asked in the same way once Repaired is satisfied, for the repairs that only a person can judge.
	Doubts func(ctx context.Context, base, head *tree.Tree, findings []Finding) ([]Objection, error)
	// Experiment, if set, is asked in the same way once Repaired is satisfied, and may run the tests.
	Experiment func(ctx context.Context, base, head *tree.Tree, findings []Finding, lab Lab) ([]Objection, error)
	// Fix, if set, makes the repairs of some files' findings in place of their edits.
	Fix func(ctx context.Context, commit string, call Call, paths []string) (Repair, error)
	// Recorder, if set, is told of each run on the user's own files.
	Recorder Recorder
}

// A Suite describes a rule that runs the repository's tests.
type Suite struct {
	// Kind is the kind of work that its tasks are.
	Kind string
	// Routine rules are run by `dojo work` at its usual depth.
	Routine bool
	// Finds says what it looks for, as the object of a sentence.
	Finds string
	// Unavailable, if set, says why the tests cannot be run here, and what to do.
	Unavailable string
}

// A Recorder remembers how the runs of some rules went. Rules that share one are recorded in one call.
type Recorder interface {
	// Record is told of some calls, which were made with [Pass.Recall] as given.
	Record(ctx context.Context, t *tree.Tree, calls []Call, recall bool) error
}

// ScopeOf returns the only paths that the repair of findings in some files may change. With none, any may.
func (r Rule) ScopeOf(files []string) (paths []string) {
	if r.Scope == nil {
		return nil
	}
	for _, file := range files {
		for _, pattern := range r.Scope(file) {
			if !slices.Contains(paths, pattern) {
				paths = append(paths, pattern)
			}
		}
	}
	return paths
}

func (r Rule) canRun() bool { return r.Suite == nil || r.Suite.Unavailable == "" }

func (r Rule) name() string { return cmp.Or(r.Name, r.Type) }

// A Lab runs the verify commands on the change under judgement, with the given
// files replaced by other content. Where they can show nothing, ran is false.
type Lab func(ctx context.Context, files map[string][]byte) (ran, passed bool, err error)
