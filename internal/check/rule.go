// Package check says what a rule is, and runs rules over a tree.
package check

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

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

// A Rule finds one type of problem. It reports and never prints.
type Rule struct {
	// Type names the problem, in capitals.
	Type string
	// Doc is the rule's help text and its page in the manual, in Markdown.
	Doc   string
	Depth Depth
	// Thresholds are the defaults of the rule's numbers, by their names under [check.thresholds].
	Thresholds map[string]int

	// Subject is the title of a task and the subject of its commit, and
	// Instructions tell an agent how to go about it. {path} is filled in.
	Subject, Instructions string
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
}

// A Lab runs the verify commands on the change under judgement, with the given
// files replaced by other content. Where they can show nothing, ran is false.
type Lab func(ctx context.Context, files map[string][]byte) (ran, passed bool, err error)

// A Pass is one rule's run over one tree. Its methods are safe for concurrent use.
type Pass struct {
	Tree *tree.Tree
	// Files are the ordinary files to report on. Those that are vendored,
	// generated, fixtures or not asked for are left out, but stay in Tree.
	// [Run] drops the findings in a file that only its header shows to be generated.
	Files []tree.File
	// Fixes asks for a Fix on each finding that has a provable one.
	Fixes bool
	// Thresholds holds the rule's numbers as they are set.
	Thresholds map[string]int

	rule     string
	mu       sync.Mutex
	findings []Finding
	skipped  []Skipped
}

// Each calls visit for the Files that pass the filter, on every core: both
// must be safe for concurrent use. A file that cannot be read is recorded as skipped.
func (p *Pass) Each(ctx context.Context, filter func(path string) bool, visit func(ctx context.Context, path string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			for ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= len(p.Files) {
					return nil
				}
				if !filter(p.Files[i].Path) {
					continue
				}
				if err := visit(ctx, p.Files[i].Path); tree.Unreadable(err) {
					// dojo's own settings have a reader that takes more, and "not read" would deny that they apply.
					if !tree.Match([]string{".dojo/**/*.toml"}, p.Files[i].Path) {
						p.Skipf("%v", err)
					}
				} else if err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}

// Report records a finding. Its type is the rule's, and unless it says
// otherwise it is a degraded defect.
func (p *Pass) Report(f Finding) {
	f.Type = p.rule
	if f.Tier == "" {
		f.Tier = Defect
	}
	if f.Signal == "" {
		f.Signal = Degraded
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.findings = append(p.findings, f)
}

// Skipf records something that the rule could not examine, and why.
func (p *Pass) Skipf(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.skipped = append(p.skipped, Skipped{p.rule, fmt.Sprintf(format, args...)})
}

// Skipped is a check, or a part of one, that did not run.
type Skipped struct {
	Check  string `json:"check"`
	Reason string `json:"reason"`
}
