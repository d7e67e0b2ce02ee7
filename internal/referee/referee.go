// Package referee turns evidence into a receipt: it judges the change between two
// commits, gate by gate. The gates belong here, a package each. Tasks, agents and
// what happens after a verdict do not: the referee is given options, never a task,
// so it judges anyone's work alike.
package referee

import (
	"context"
	"fmt"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
)

// CommandsGate is the name of the gate that runs the verify commands.
const CommandsGate = "commands"

// A Gate is one condition that a change must meet.
type Gate struct {
	Name string
	// Costly gates run the change's code, which is pointless once it is refused.
	Costly bool
	// Judge returns an error only when it could not reach a verdict.
	Judge func(context.Context, *Case) (Verdict, error)
}

// A Referee judges changes in one repository. Nothing that it goes by comes
// from the change under judgement. It is safe for concurrent use.
type Referee struct {
	repo       *git.Repo
	trees      *tree.Source
	workspaces *workspace.Manager
	checks     *check.Set
	lab        *lab.Lab
	toolchains toolchain.Set
	verify     config.Verify
	gates      []Gate
}

// Deps are what a [Referee] uses.
type Deps struct {
	Repo       *git.Repo
	Trees      *tree.Source
	Workspaces *workspace.Manager
	Checks     *check.Set
	Lab        *lab.Lab
	Toolchains toolchain.Set
	Verify     config.Verify
	// Gates are in the order that they run.
	Gates []Gate
}

// New returns a referee.
func New(deps Deps) *Referee {
	return &Referee{
		repo: deps.Repo, trees: deps.Trees, workspaces: deps.Workspaces,
		checks: deps.Checks, lab: deps.Lab, toolchains: deps.Toolchains, verify: deps.Verify, gates: deps.Gates,
	}
}

// Options say what a change was meant to do and was allowed to touch.
type Options struct {
	// Findings must be repaired.
	Findings []check.Finding
	// Calls are the runs of the rules that reported them.
	Calls []check.Call
	// Scopes say what may change. A path needs only one of them to allow it,
	// and with none, anything unprotected may change.
	Scopes []Scope
	// Acceptance commands must fail before the change and pass after it.
	Acceptance []string
	// AllowTestChanges lets the change alter what existing tests expect.
	AllowTestChanges bool
	// Replayed marks changes that have each passed on another base. What is
	// left to show is that they still hold together on this one.
	Replayed bool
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

// Judge runs every gate on the change from the commit base to the commit head.
func (r *Referee) Judge(ctx context.Context, base, head string, opts Options) (Receipt, error) {
	c, err := r.open(ctx, base, head, opts)
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Passed: true, Base: base, Head: head, Warnings: []string{}}
	for _, gate := range r.gates {
		verdict := Skipf("not run, since an earlier gate failed")
		if receipt.Passed || !gate.Costly {
			if verdict, err = gate.Judge(ctx, c); err != nil {
				return Receipt{}, fmt.Errorf("running the %s gate: %w", gate.Name, err)
			}
		}
		verdict.Name = gate.Name
		receipt.Gates = append(receipt.Gates, verdict)
		receipt.Passed = receipt.Passed && verdict.Result != Fail
		if verdict.Doubt != "" {
			receipt.Doubt = verdict.Doubt
			receipt.Warnings = append(receipt.Warnings, verdict.Doubt)
		}
	}
	if c.ran {
		receipt.Confinement = "commands: " + r.lab.Confinement()
	}
	if !c.Tested {
		receipt.Untested, err = c.changesCode(ctx)
	}
	return receipt, err
}
