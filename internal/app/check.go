package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A CheckRequest says what to check. The zero request is every enabled rule on the whole working tree.
type CheckRequest struct {
	Types, Paths []string
	// Fixes searches for built-in repairs.
	Fixes bool
	// Since names a revision, and leaves out what was already wrong where HEAD parted from it.
	Since string
	// Staged checks the index instead of the working tree, since HEAD unless Since is set.
	Staged bool
	// NoCache neither reads the scan cache nor writes it.
	NoCache bool
}

// Check runs the rules and checks that are asked for and enabled, and returns them
// with their report. If only a check was at fault, the report comes beside the error.
func (r *Repository) Check(ctx context.Context, req CheckRequest) (report check.Report, ran []check.Rule, err error) {
	cfg, err := r.Config()
	if err != nil {
		return report, nil, err
	}
	// The referee's trees never see the cache, so these are a source of their own.
	newSource := tree.NewCachedSource
	if req.NoCache {
		newSource = tree.NewSource
	}
	trees := newSource(r.Git)
	defer trees.Close()
	var prefetch sync.WaitGroup
	prefetch.Go(func() { trees.Prefetch(ctx) })
	defer prefetch.Wait()
	t, err := r.subject(ctx, trees, req)
	if err != nil {
		return report, nil, err
	}
	base, err := r.baseline(ctx, t, req)
	if err != nil {
		return report, nil, err
	}
	ran = slices.DeleteFunc(enabledRules(cfg, r.extra...), func(rule check.Rule) bool { return len(req.Types) > 0 && !slices.Contains(req.Types, rule.Type) })
	opts := check.Options{Paths: req.Paths, Fixes: req.Fixes, Ignore: cfg.Check.Ignore, Thresholds: cfg.Check.Thresholds}
	set, untrusted, err := r.Capabilities(ctx)
	if err != nil {
		return report, nil, err
	}
	scan, err := set.Scan(ctx, t, ran, set.ForScan(req.Types), opts)
	if err == nil {
		err = scan.Record(ctx)
	}
	if err == nil && base != "" && len(scan.Findings) > 0 {
		scan.Findings, err = introduced(ctx, trees, base, set, scan, opts)
	} else if req.Staged && base == "" {
		scan.Findings = check.IntroducedFirst(scan.Findings)
	}
	if err != nil {
		return report, nil, err
	}
	report, ran = scan.Report, set.Rules(ran, scan.Calls)
	report.Skipped = append(report.Skipped, Untrusted(untrusted)...)
	_ = trees.Save(t) // in a git directory that is read-only or full, the next run is only slower
	for _, name := range req.Types {
		if !slices.ContainsFunc(ran, func(rule check.Rule) bool { return rule.Type == name }) {
			report.Skipped = append(report.Skipped, check.Skipped{Check: name, Reason: "it is disabled in the settings, or is not a check"})
		}
	}
	return report, ran, scan.Fault()
}

// subject returns the tree that a request is about.
func (r *Repository) subject(ctx context.Context, trees *tree.Source, req CheckRequest) (t *tree.Tree, err error) {
	if req.Staged {
		// For `git commit --all` or with paths, a hook is shown a temporary index.
		t, err = trees.Staged(ctx, r.app.getenv("GIT_INDEX_FILE"))
	} else {
		t, err = trees.Working(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, path := range req.Paths {
		err = errors.Join(err, mustMatch(t, path))
	}
	return t, err
}

// baseline returns the commit whose findings a request leaves out, or "".
func (r *Repository) baseline(ctx context.Context, t *tree.Tree, req CheckRequest) (string, error) {
	switch {
	case req.Since == "" && req.Staged:
		return t.Commit, nil
	case req.Since == "":
		return "", nil
	}
	since, err := r.Resolve(ctx, req.Since)
	if err != nil || t.Commit == "" {
		return since, err
	}
	// What the other branch has repaired since they parted is not this one's doing.
	fork, err := r.Git.Line(ctx, "merge-base", since, t.Commit)
	if git.Exited(err, 1) {
		err = nil // unrelated, or cut off by a shallow clone
	}
	return cmp.Or(fork, since), err
}

// introduced returns those of a scan's findings that a commit did not have.
func introduced(ctx context.Context, trees *tree.Source, commit string, set *capability.Set, scan capability.Scan, opts check.Options) ([]check.Finding, error) {
	head, found := scan.Tree, scan.Findings
	base, err := trees.Commit(ctx, commit)
	if err != nil {
		return nil, err
	}
	renames, err := head.RenamesSince(ctx, base)
	if err != nil {
		return nil, err
	}
	rules := slices.DeleteFunc(slices.Clone(scan.Builtin), func(rule check.Rule) bool {
		return !slices.ContainsFunc(found, func(f check.Finding) bool { return f.Type == rule.Type })
	})
	opts.Paths, opts.Fixes = nil, false // a file may have come from outside the paths
	calls := slices.DeleteFunc(slices.Clone(scan.Calls), func(call capability.Call) bool {
		return !slices.ContainsFunc(found, func(f check.Finding) bool { return capability.Owner(f) == call.Check })
	})
	before, err := set.Scan(ctx, base, rules, calls, opts)
	if err != nil {
		return nil, err
	}
	return check.Change{Base: base, Head: head, Renames: renames}.Introduced(ctx, before.Findings, found)
}

func mustMatch(t *tree.Tree, path string) error {
	if path == "." || slices.ContainsFunc(t.Files(), func(f tree.File) bool { return tree.Match([]string{path}, f.Path) }) {
		return nil
	}
	return fault.Input("usage", "%s matches no file here, or only files that git ignores", path)
}

// checkThresholds refuses a threshold that no rule has, since a misspelt one would do nothing.
func checkThresholds(cfg config.Config, files ...config.File) error {
	for _, name := range slices.Sorted(maps.Keys(cfg.Check.Thresholds)) {
		var known []string
		for _, rule := range Rules() {
			known = append(known, slices.Sorted(maps.Keys(rule.Thresholds))...)
		}
		if !slices.Contains(known, name) {
			const table = "check.thresholds."
			return fault.Input("config", "%s: unknown key %q: did you mean %q?", config.Where(table+name, files...), table+name, table+config.Nearest(name, known))
		}
	}
	return nil
}
