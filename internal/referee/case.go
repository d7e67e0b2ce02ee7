package referee

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Case is one change before the gates, which take it in turn.
type Case struct {
	Repo *git.Repo
	// Verify holds the repository's commands, and Options what the change was meant to do.
	Verify     config.Verify
	Options    Options
	Toolchains toolchain.Set

	Base, Head *tree.Tree
	// Changes lists the files that differ. A rename is a removal and an addition.
	Changes []git.Change
	// Rules are those that are run on the base and the head.
	Rules []check.Rule
	// Tested is set by the gate that sees the repository's verify commands pass on the change.
	Tested bool

	checks *check.Set
	calls  []check.Call
	lab    *lab.Lab
	// ran means that a gate has run one of the repository's commands.
	ran bool
}

func (r *Referee) open(ctx context.Context, base, head string, opts Options) (c *Case, err error) {
	calls := check.Merge(opts.Calls, r.checks.ForScan())
	c = &Case{
		Repo: r.repo, Verify: r.verify, Options: opts, Toolchains: r.toolchains, Rules: r.checks.RulesFor(calls),
		checks: r.checks, calls: calls, lab: r.lab,
	}
	if c.Base, err = r.trees.Commit(ctx, base); err != nil {
		return nil, err
	}
	if c.Head, err = r.trees.Commit(ctx, head); err != nil {
		return nil, err
	}
	c.Changes, err = r.repo.Diff(ctx, base, head)
	return c, err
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

// Recall is [lab.Lab.Recall].
func (c *Case) Recall(ctx context.Context, like lab.Run, commit string, commands ...string) (lab.Run, bool, error) {
	return c.lab.Recall(ctx, like, commit, commands...)
}

// Experiment calls try with a way to run the verify commands on altered copies of the head.
// It returns an account of what those runs showed.
func (c *Case) Experiment(try func(check.Lab) error) (account string, err error) {
	experiment := c.lab.Experiment(c.Head, c.Verify.Commands)
	err = try(experiment.Try)
	c.ran = c.ran || experiment.Tried()
	return experiment.Account(), err
}

// Mix returns a commit of the base with only the changes that keep selects,
// for experiments. It is "" when that is none of them.
func (c *Case) Mix(ctx context.Context, keep func(git.Change) bool) (string, error) {
	var entries []git.Entry
	for _, change := range c.Changes {
		if keep(change) {
			entries = append(entries, change.New)
		}
	}
	if len(entries) == 0 {
		return "", nil
	}
	return c.lab.Alter(ctx, c.Base.Commit, entries...)
}

// Contents returns a changed file before and after, nil where it does not
// exist. The error is a [tree.UnreadableError] if either is too large.
func (c *Case) Contents(ctx context.Context, change git.Change) (before, after []byte, err error) {
	if change.Old.Exists() {
		if before, err = c.Base.Read(ctx, change.Old.Path); err != nil {
			return nil, nil, err
		}
	}
	if change.New.Exists() {
		after, err = c.Head.Read(ctx, change.New.Path)
	}
	return before, after, err
}

// IsProse reports whether a change is to a documentation file or its pictures.
func IsProse(change git.Change) bool {
	name := change.New.Path
	plain := func(e git.Entry) bool { return e.Regular() || !e.Exists() }
	if !plain(change.Old) || !plain(change.New) {
		return false
	}
	picture := slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}, strings.ToLower(path.Ext(name)))
	folders := strings.Split(path.Dir(name), "/")
	inDocs := slices.Contains(folders, "docs") || slices.Contains(folders, "doc")
	return tree.IsProse(name) || picture && inDocs && !tree.IsTest(name)
}

// OnlyDocs reports whether a change is to nothing but documentation or comments.
func (c *Case) OnlyDocs(ctx context.Context, change git.Change) (bool, error) {
	if IsProse(change) {
		return true, nil
	}
	if !change.Old.Regular() || change.Old.Mode != change.New.Mode {
		return false, nil
	}
	before, after, err := c.Contents(ctx, change)
	if tree.Unreadable(err) {
		return false, nil
	}
	return err == nil && syntax.SameCode(change.New.Path, before, after), err
}

func (c *Case) changesCode(ctx context.Context) (bool, error) {
	for _, change := range c.Changes {
		if docs, err := c.OnlyDocs(ctx, change); err != nil || !docs {
			return true, err
		}
	}
	return false, nil
}
