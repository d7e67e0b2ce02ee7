// Package check finds problems. It says what a rule is, and runs rules over a tree.
// The built-in rules, a repository's own checks and a program's Go rules are all one
// kind of [Rule], and belong here with what they share: links, sites, doc chains and
// outlines. What is done about a finding does not: that is work, and the referee's.
package check

import (
	"cmp"
	"context"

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
	// Costly rules run a command, which is too slow to do on every save.
	Costly bool
	// Doc is the rule's help text and its page in the manual, in Markdown.
	Doc   string
	Depth Depth
	// Thresholds are the defaults of the rule's numbers, by their names under [check.thresholds].
	Thresholds map[string]int

	// Subject is the title of a task and the subject of its commit, and
	// Instructions tell an agent how to go about it. {path} is filled in.
	Subject, Instructions string
	// Template is another name under which a connected agent may ask for the rule's tasks.
	Template string
	// DocsOnly confines a repair to documentation and comments.
	DocsOnly bool
	// Scope, if set, returns the only paths that the repair of findings in a file may change.
	Scope func(path string) []string

	Run func(context.Context, *Pass) error

	// Repaired is asked about findings of base that head no longer has. It
	// objects to each that was removed or hidden rather than repaired, in a
	// sentence that names the file, the line and the reason.
	Repaired func(ctx context.Context, base, head *tree.Tree, findings []Finding) ([]string, error)
	// Experiment, if set, is asked in the same way once Repaired is satisfied, and may run the tests.
	Experiment func(ctx context.Context, base, head *tree.Tree, findings []Finding, lab Lab) ([]string, error)
	// Fix, if set, makes the repairs of a file's findings in place of their edits.
	Fix func(ctx context.Context, commit string, call Call, path string) (Repair, error)
	// Recorder, if set, is told of each run on the user's own files.
	Recorder Recorder
}

// A Recorder remembers how the runs of some rules went. Rules that share one are recorded in one call.
type Recorder interface {
	Record(ctx context.Context, t *tree.Tree, calls []Call) error
}

func (r Rule) name() string { return cmp.Or(r.Name, r.Type) }

// A Lab runs the verify commands on the change under judgement, with the given
// files replaced by other content. Where they can show nothing, ran is false.
type Lab func(ctx context.Context, files map[string][]byte) (ran, passed bool, err error)
