package referee

import (
	"cmp"
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/limit"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Case is one change before the gates. They ask it for evidence, which it gathers once for all of them.
type Case struct {
	Repo *git.Repo
	// Verify holds the repository's commands, and Options what the change was meant to do.
	Verify     config.Verify
	Options    Options
	Toolchains toolchain.Set

	Base, Head *tree.Tree
	// Files are those that differ, with the roles that can be told without running anything. See [Case.Recognised].
	Files []diff.File
	// Excess is nil unless the change is too large. See [Case.Unread].
	Excess *limit.Excess
	// Rules are those that are run on the base and the head.
	Rules []check.Rule

	checks *check.Set
	calls  []check.Call
	lab    *lab.Lab
	// verdicts are those of the gates so far, and refused means that one of them failed.
	verdicts map[string]Verdict
	refused  bool
	// ran means that a gate has run one of the repository's commands.
	ran bool
	// recognised is worked out on first use.
	recognised []diff.File
}

func (r *Referee) open(ctx context.Context, base, head string, opts Options) (c *Case, err error) {
	opts.Kind = cmp.Or(opts.Kind, Change)
	calls := check.Merge(opts.Calls, r.checks.ForScan())
	c = &Case{
		Repo: r.repo, Verify: r.verify, Options: opts, Toolchains: r.toolchains, Rules: r.checks.RulesFor(calls),
		checks: r.checks, calls: calls, lab: r.lab, verdicts: map[string]Verdict{},
	}
	if c.Base, err = r.trees.Commit(ctx, base); err != nil {
		return nil, err
	}
	if c.Head, err = r.trees.Commit(ctx, head); err != nil {
		return nil, err
	}
	if c.Excess, err = r.measure(ctx, base, head, opts); err != nil {
		return nil, err
	}
	if c.Unread() {
		return c, nil
	}
	commands := slices.Concat(r.verify.Setup, r.verify.Commands, r.verify.DocsCommands)
	// In a batch, one task's acceptance script may be another's honest work.
	if !opts.Replayed {
		commands = append(commands, opts.Acceptance...)
	}
	c.Files, err = diff.Read(ctx, diff.Subject{Repo: r.repo, Base: c.Base, Head: c.Head, Toolchains: r.toolchains, Commands: commands})
	return c, err
}

// Verdict returns the verdict of an earlier gate. If its objections were set aside, it is a skip with no proof.
func (c *Case) Verdict(gate string) Verdict { return c.verdicts[gate] }

// Refused reports whether the change is refused, by an earlier gate or for one of some objections.
func (c *Case) Refused(objections ...Remark) bool {
	return c.refused || slices.ContainsFunc(objections, func(o Remark) bool {
		return weigh(c.Options, "", o, objection).weight == objection
	})
}

// IsUpkeep reports whether settings may change unasked, as a concern, because no source code changes beside them.
func (c *Case) IsUpkeep() bool {
	changesSource := func(f diff.File) bool { return tree.IsSource(f.Path) && f.ChangesProduct() }
	return c.Options.Upkeep && !slices.ContainsFunc(c.Files, changesSource)
}

// Names reports whether the change was allowed by name to touch a file.
func (c *Case) Names(name string) bool {
	return slices.ContainsFunc(c.Options.Scopes, func(s Scope) bool { return s.Names(name) })
}

// Reports are everything that the rules find on either side of a change. They
// include findings that a dojo:ignore comment silences, since silencing is not a repair.
type Reports struct {
	Before, After check.Scan
	// Broken describes each check that gives a result on the base and none on the change.
	Broken []string
}

// Check runs the rules on the base and on the head, once for all the gates.
// A check that gives no result is listed as skipped, unless the verdict depends on it.
func (c *Case) Check(ctx context.Context) (Reports, error) {
	before, err := c.scan(ctx, c.Base)
	if err != nil {
		return Reports{}, err
	}
	for _, call := range c.Options.Calls {
		if why := before.Faults[call.Check]; why != "" {
			return Reports{}, fault.Outside(check.CodeNoResult, "the check %s gave no result on the base: %s", call.Check, why)
		}
	}
	after, err := c.scan(ctx, c.Head)
	if err != nil {
		return Reports{}, err
	}
	reports := Reports{Before: before, After: after}
	for _, call := range c.calls {
		if why := after.Faults[call.Check]; why != "" && before.Faults[call.Check] == "" {
			reports.Broken = append(reports.Broken, "the check "+call.Check+" no longer gives a result: "+why)
		}
	}
	return reports, nil
}

func (c *Case) scan(ctx context.Context, t *tree.Tree) (check.Scan, error) {
	return tree.Once(t, "referee", func() (check.Scan, error) {
		return c.checks.Scan(ctx, t, c.calls, check.ScanOptions{Silenced: true})
	})
}

// Run runs commands on a clean checkout of a commit: see [lab.Lab.Run].
func (c *Case) Run(ctx context.Context, commit string, commands ...string) (lab.Run, error) {
	return c.Do(ctx, lab.Order{Commit: commit, Commands: commands})
}

// Do is [lab.Lab.Do].
func (c *Case) Do(ctx context.Context, order lab.Order) (lab.Run, error) {
	c.ran = true
	return c.lab.Do(ctx, order)
}

// Withheld is [lab.Lab.Withheld].
func (c *Case) Withheld() []string { return c.lab.Withheld() }

// Experiment calls try with a way to run the verify commands on altered copies of the head.
// It returns an account of what those runs showed.
func (c *Case) Experiment(try func(check.Lab) error) (account string, err error) {
	experiment := c.lab.Experiment(c.Head, c.Verify.Commands)
	err = try(experiment.Try)
	c.ran = c.ran || experiment.Tried()
	return experiment.Account(), err
}
