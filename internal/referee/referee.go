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

// The names of the gates whose verdicts others go by.
const (
	ResolvedGate   = "resolved"
	TamperGate     = "tamper"
	AcceptanceGate = "acceptance"
	CommandsGate   = "commands"
	// ProofGate has the last word on whether a change is proven.
	ProofGate = "proof"
)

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

// Judge runs every gate on the change from the commit base to the commit head.
func (r *Referee) Judge(ctx context.Context, base, head string, opts Options) (Receipt, error) {
	return r.judge(ctx, "", base, head, opts)
}

// judge is [Referee.Judge], given the user's own commit below the change if the caller knows it.
func (r *Referee) judge(ctx context.Context, own, base, head string, opts Options) (Receipt, error) {
	ctx, end, err := r.lab.Inquire(ctx, own, head)
	if err != nil {
		return Receipt{}, err
	}
	defer end()
	c, err := r.open(ctx, base, head, opts)
	if err != nil {
		return Receipt{}, err
	}
	b := newReceiptBuilder(base, head, opts)
	for _, gate := range r.gates {
		verdict := Skipf("not run, since an earlier gate failed")
		c.refused = b.refused()
		if c.Unread() && gate.Name != ChangeGate {
			verdict = notRead()
		} else if !c.refused || !gate.Costly {
			if verdict, err = gate.Judge(ctx, c); err != nil {
				return Receipt{}, fmt.Errorf("running the %s gate: %w", gate.Name, err)
			}
		}
		c.verdicts[gate.Name] = b.record(gate.Name, verdict)
	}
	proof := c.verdicts[ProofGate].Proof
	if opts.Author.Untestable != "" || opts.Author.Dispute != "" {
		proof.Advice = "" // the author has already answered, so it is not asked again
	}
	c.recordCircumstances(b, proof)
	return b.close(proof), nil
}
