// Package trigger turns events into runs of the checks that listen to them,
// and watches a working tree and the clock for those events.
package trigger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// Deps are what a [Service] uses.
type Deps struct {
	Repo   *git.Repo
	Checks *check.Set
	// Index is the index file of the commit that is being made, or "".
	Index string
	// OpenQueue is called only when a firing gets as far as the queue, since it may create the task store.
	OpenQueue func(context.Context) (*work.Queue, error)
	Warn      func(string)
}

// A Service fires triggers under one reading of a repository's settings.
type Service struct {
	repo      *git.Repo
	checks    *check.Set
	index     string
	openQueue func(context.Context) (*work.Queue, error)
	warn      func(string)
}

// NewService returns a service.
func NewService(deps Deps) *Service {
	return &Service{repo: deps.Repo, checks: deps.Checks, index: deps.Index, openQueue: deps.OpenQueue, warn: deps.Warn}
}

// CheckSaved checks some files of the working tree and queues nothing, which is quick enough for every save.
func (s *Service) CheckSaved(ctx context.Context, paths []string) (check.Report, error) {
	patterns := s.notIgnored(paths)
	if len(patterns) == 0 {
		return check.Report{}, nil
	}
	for i, path := range patterns {
		patterns[i] = literal(path)
	}
	trees := tree.NewCachedSource(s.repo)
	defer trees.Close()
	t, err := trees.Working(ctx)
	if err != nil {
		return check.Report{}, err
	}
	report, err := s.checks.Quick(ctx, t, patterns)
	report.Findings = check.WithoutAdvice(report.Findings)
	return report, err
}

// literal makes a pattern of a path such as pages/[id].md.
func literal(path string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "{", `\{`, "*", `\*`, "?", `\?`).Replace(path)
}

func (s *Service) notIgnored(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), s.checks.Ignores)
}

// Fire runs what listens to an event, and queues those of its findings that HEAD also has.
func (s *Service) Fire(ctx context.Context, e Event) (Result, error) {
	untrusted := s.checks.Skipped()
	for _, skipped := range untrusted {
		s.warn(skipped.Check + " was skipped: " + skipped.Reason)
	}
	trees := tree.NewCachedSource(s.repo)
	defer trees.Close()
	result, err := s.fire(ctx, trees, e)
	result.Skipped = append(result.Skipped, untrusted...)
	return result, err
}

func (s *Service) fire(ctx context.Context, trees *tree.Source, e Event) (Result, error) {
	result := e.empty()
	t, err := s.subject(ctx, trees, &e)
	if err != nil {
		return result, err
	}
	calls := s.checks.Listeners(e.Trigger, e.Files)
	result.Checks = len(calls)
	if len(calls) == 0 {
		return result, nil
	}

	beforeCommit := e.Name == check.PreCommit
	opts := check.ScanOptions{Fixes: !beforeCommit, Recall: true}
	scan, err := s.checks.Scan(ctx, t, calls, opts)
	if err != nil {
		return result, err
	}
	if err := scan.Record(ctx); err != nil {
		return result, err
	}
	defer func() { _ = trees.Save(t) }() // without the cache, the next run is only slower
	result.Report = scan.Report
	result.Fault = scan.Fault()
	result.scan = scan
	result.Findings = check.WithoutAdvice(scan.Findings)
	for _, f := range scan.Findings {
		if rule, _ := scan.Source(f); f.Tier == check.Advice && rule.Suite != nil {
			result.Advice = append(result.Advice, f)
		}
	}
	if beforeCommit && len(result.Findings) == 0 {
		return result, nil
	}

	head, uncommitted, err := s.atHead(ctx, trees, scan, opts)
	if err != nil {
		return result, err
	}
	result.Fault = cmp.Or(result.Fault, head.Fault())
	result.Findings = slices.DeleteFunc(result.Findings, func(f check.Finding) bool {
		if beforeCommit {
			// Nothing can be called new by a check that has no result for HEAD.
			return !uncommitted[f.ID] || head.Faults[f.Rule] != ""
		}
		// A rule that is not told what was saved reports on the whole tree. After a save,
		// keep only the findings in the saved files and those that HEAD does not have.
		_, call := scan.Source(f)
		return e.saved() && !call.HasOccasion() && !uncommitted[f.ID] && !slices.Contains(e.Files, f.Path)
	})
	if beforeCommit {
		if err := s.dropMergedIn(ctx, trees, scan, &result); err != nil {
			return result, err
		}
	}
	for _, f := range result.Findings {
		if uncommitted[f.ID] {
			result.Uncommitted = append(result.Uncommitted, f.ID)
		}
	}
	if beforeCommit || t.Commit == "" {
		return result, nil
	}

	queued, err := s.offer(ctx, head, check.IDs(result.Findings))
	result.Tasks = append(result.Tasks, queued.Created...)
	result.Held = append(result.Held, queued.Held...)
	return result, err
}

// atHead repeats a scan on the commit that its tree builds on, and tells by id
// which of the first scan's findings that commit lacks.
func (s *Service) atHead(
	ctx context.Context, trees *tree.Source, scan check.Scan, opts check.ScanOptions,
) (head check.Scan, uncommitted map[string]bool, err error) {
	t := scan.Tree
	if t.Commit == "" {
		return check.Scan{}, check.IDs(check.IntroducedFirst(scan.Findings)), nil
	}
	base, err := trees.Commit(ctx, t.Commit)
	if err != nil {
		return check.Scan{}, nil, err
	}
	if slices.Equal(base.Files(), t.Files()) {
		return scan, nil, nil
	}
	// A command that found nothing has nothing to queue, and is spared a second run.
	var calls []check.Call
	for i, rule := range scan.Rules {
		if !rule.Costly || scan.Found(rule.Name) {
			calls = append(calls, scan.Calls[i])
		}
	}
	head, introduced, err := s.checks.Compare(ctx, scan, base, calls, opts)
	return head, check.IDs(introduced), err
}

// dropMergedIn takes out of a result the findings that a merge in progress brings from its other branches.
func (s *Service) dropMergedIn(ctx context.Context, trees *tree.Source, scan check.Scan, result *Result) error {
	merging, err := s.repo.Merging()
	if err != nil || len(result.Findings) == 0 {
		return err
	}
	for _, commit := range merging {
		theirs, isNew, err := s.checks.NewSince(ctx, trees, commit, scan)
		if err != nil {
			return err
		}
		result.Fault = cmp.Or(result.Fault, theirs.Fault())
		result.Findings = slices.DeleteFunc(result.Findings, func(f check.Finding) bool {
			return !isNew[f.ID] || theirs.Faults[f.Rule] != ""
		})
	}
	return nil
}

// offer queues the findings with some ids in a scan of HEAD.
func (s *Service) offer(ctx context.Context, head check.Scan, ids map[string]bool) (task.Queued, error) {
	queue, err := s.openQueue(ctx)
	if err != nil {
		return task.Queued{}, err
	}
	// The others count as advice: they are then not queued, and not taken for resolved either.
	head.Findings = slices.Clone(head.Findings)
	for i, f := range head.Findings {
		if !ids[f.ID] {
			head.Findings[i].Tier = check.Advice
		}
	}
	return queue.Offer(ctx, head, check.WithoutAdvice(head.Findings))
}

// subject returns the tree that an event is about, and gives a git event its files if it has none.
func (s *Service) subject(ctx context.Context, trees *tree.Source, e *Event) (t *tree.Tree, err error) {
	if e.Name == check.PreCommit {
		t, err = trees.Staged(ctx, s.index)
	} else {
		t, err = trees.Working(ctx)
	}
	switch {
	case err != nil, len(e.Files) > 0:
	case e.Name == check.PreCommit:
		e.Files, err = s.staged(ctx)
	case e.Name == check.PostCommit && t.Commit != "":
		e.Files, err = s.repo.Touched(ctx, t.Commit)
	}
	e.Files = s.notIgnored(e.Files)
	return t, err
}

// staged lists the paths that the commit in the making changes.
func (s *Service) staged(ctx context.Context) ([]string, error) {
	repo := s.repo
	if s.index != "" {
		repo = repo.WithIndex(s.index)
	}
	return repo.List(ctx, "diff", "-z", "--cached", "--name-only", "--no-renames")
}
