package check

import (
	"context"
	"slices"
	"sync"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Request says what to check. The zero request is every enabled rule on the whole working tree.
type Request struct {
	Types, Paths []string
	// Fixes searches for built-in repairs.
	Fixes bool
	// Since names a revision, and leaves out what was already wrong where HEAD parted from it.
	Since string
	// Staged checks the index instead of the working tree, since HEAD unless Since is set.
	Staged bool
	// NoCache neither reads the caches of facts and of linters' results nor writes them.
	NoCache bool
}

// A Checker checks the user's own files, as `dojo check` does.
type Checker struct {
	repo   *git.Repo
	checks *Set
	index  string
}

// NewChecker returns a checker of a repository's working tree. index is the temporary index
// that git shows to a hook for `git commit --all` or a commit of some paths, or "".
func NewChecker(repo *git.Repo, checks *Set, index string) *Checker {
	return &Checker{repo: repo, checks: checks, index: index}
}

// Check runs the rules that are asked for and enabled. If the only failure is that
// a rule gave no result, the scan comes beside the error.
func (c *Checker) Check(ctx context.Context, req Request) (Scan, error) {
	// The referee must not read from the scan cache, so a check opens a tree source of its own.
	newSource := tree.NewCachedSource
	if req.NoCache {
		newSource = tree.NewSource
	}
	trees := newSource(c.repo)
	defer trees.Close()
	var prefetch sync.WaitGroup
	prefetch.Go(func() { trees.Prefetch(ctx) })
	defer prefetch.Wait()

	t, err := c.subject(ctx, trees, req)
	if err != nil {
		return Scan{}, err
	}
	base, err := c.baseline(ctx, t, req)
	if err != nil {
		return Scan{}, err
	}
	opts := ScanOptions{Paths: req.Paths, Fixes: req.Fixes, Recall: !req.NoCache}
	scan, err := c.checks.Scan(ctx, t, c.checks.ForScan(req.Types...), opts)
	if err != nil {
		return Scan{}, err
	}
	if err := scan.Record(ctx); err != nil {
		return Scan{}, err
	}

	switch {
	case base != "" && len(scan.Findings) > 0:
		if scan.Findings, err = c.introduced(ctx, trees, base, scan); err != nil {
			return Scan{}, err
		}
	case base == "" && req.Staged:
		scan.Findings = IntroducedFirst(scan.Findings)
	}
	scan.Findings = Distinct(scan.Findings)
	_ = trees.Save(t) // in a git directory that is read-only or full, the next run is only slower

	scan.Skipped = append(scan.Skipped, c.checks.Skipped()...)
	for _, name := range req.Types {
		if !slices.Contains(TypesOf(scan.Rules), name) {
			scan.Skipped = append(scan.Skipped, Skipped{name, "it is disabled in the settings, or is not a check"})
		}
	}
	return scan, scan.Fault(req.Types...)
}

// subject returns the tree that a request is about.
func (c *Checker) subject(ctx context.Context, trees *tree.Source, req Request) (t *tree.Tree, err error) {
	if req.Staged {
		t, err = trees.Staged(ctx, c.index)
	} else {
		t, err = trees.Working(ctx)
	}
	if err != nil {
		return nil, err
	}
	return t, t.Require(req.Paths...)
}

// baseline returns the commit whose findings a request leaves out, or "".
func (c *Checker) baseline(ctx context.Context, t *tree.Tree, req Request) (string, error) {
	switch {
	case req.Since == "" && req.Staged:
		return t.Commit, nil
	case req.Since == "":
		return "", nil
	}
	since, err := c.repo.RequireCommit(ctx, req.Since)
	if err != nil || t.Commit == "" {
		return since, err
	}
	// Compare with the merge base, so that what the other branch has repaired since is not blamed on this one.
	fork, err := c.repo.Line(ctx, "merge-base", since, t.Commit)
	if git.Exited(err, 1) {
		return since, nil // unrelated, or cut off by a shallow clone
	}
	return fork, err
}

// introduced returns those of a scan's findings that a commit did not have.
func (c *Checker) introduced(ctx context.Context, trees *tree.Source, commit string, scan Scan) ([]Finding, error) {
	base, err := trees.Commit(ctx, commit)
	if err != nil {
		return nil, err
	}
	calls := slices.DeleteFunc(slices.Clone(scan.Calls), func(call Call) bool { return !scan.Found(call.Check) })
	// The whole base is scanned, since a file may have come from outside the paths that were asked for.
	_, findings, err := c.checks.Compare(ctx, scan, base, calls, ScanOptions{Recall: scan.recall})
	return findings, err
}
