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

// A Pass is one rule's run over one tree. Its methods are safe for concurrent use.
type Pass struct {
	Tree *tree.Tree
	// Files are the ordinary files to report on. Those that are vendored,
	// generated, fixtures or not asked for are left out, but stay in Tree.
	// [Run] drops the findings in a file that only its header shows to be generated.
	Files []tree.File
	// Call has the trigger and files that the rule is run for.
	Call Call
	// Fixes asks for a Fix on each finding that has a provable one.
	Fixes bool
	// Recall allows a result that an earlier process got from the same files.
	Recall bool
	// About, if set, are the only findings that are asked about. A rule may report others too.
	About []Finding
	// Thresholds holds the rule's numbers as they are set.
	Thresholds map[string]int

	rule     Rule
	mu       sync.Mutex
	findings []Finding
	skipped  []Skipped
	fault    string
	account  string
}

// Each calls visit for the Files that pass the filter, on every core: both
// must be safe for concurrent use. A file that cannot be read is recorded as skipped.
func (p *Pass) Each(
	ctx context.Context, filter func(path string) bool, visit func(ctx context.Context, path string) error,
) error {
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
					// dojo's settings are read with looser limits and still apply, so calling them skipped would mislead.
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
	f.Type, f.Rule = p.rule.Type, p.rule.name()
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
	p.skipped = append(p.skipped, Skipped{p.rule.Type, fmt.Sprintf(format, args...)})
}

// Fail records that the rule has no result at all, and why. That stops no other rule.
func (p *Pass) Fail(why string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = why
}

// Account records what the rule has looked at, as a sentence.
func (p *Pass) Account(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.account = text
}

// Skipped is a check, or a part of one, that did not run.
type Skipped struct {
	Check  string `json:"check"`
	Reason string `json:"reason"`
}
