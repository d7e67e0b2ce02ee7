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
	// Staged checks the index instead of the working tree, since the next commit's parents unless Since is set.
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
	bases, err := c.baselines(ctx, t, req)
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

	if len(bases) == 0 && req.Staged {
		scan.Findings = IntroducedFirst(scan.Findings)
	}
	if scan.Findings, err = c.introduced(ctx, trees, bases, scan); err != nil {
		return Scan{}, err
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

// baselines returns the commits whose findings a request leaves out.
func (c *Checker) baselines(ctx context.Context, t *tree.Tree, req Request) ([]string, error) {
	if req.Since == "" && (!req.Staged || t.Commit == "") {
		return nil, nil
	}
	merging, err := c.repo.Merging()
	if err != nil {
		return nil, err
	}
	parents := append([]string{t.Commit}, merging...)
	if req.Since == "" {
		return parents, nil
	}
	since, err := c.repo.RequireCommit(ctx, req.Since)
	if err != nil || t.Commit == "" {
		return []string{since}, err
	}
	// Compare with the merge base, so that what the other branch has repaired since is not blamed on this one.
	fork, err := c.repo.Line(ctx, append([]string{"merge-base", since}, parents...)...)
	if git.Exited(err, 1) {
		return []string{since}, nil // unrelated, or cut off by a shallow clone
	}
	return []string{fork}, err
}

// introduced returns those of a scan's findings that none of some commits had.
func (c *Checker) introduced(ctx context.Context, trees *tree.Source, commits []string, scan Scan) ([]Finding, error) {
	findings := slices.Clone(scan.Findings)
	for _, commit := range commits {
		if len(findings) == 0 {
			break
		}
		_, isNew, err := c.checks.NewSince(ctx, trees, commit, scan)
		if err != nil {
			return nil, err
		}
		findings = slices.DeleteFunc(findings, func(f Finding) bool { return !isNew[f.ID] })
	}
	return findings, nil
}
