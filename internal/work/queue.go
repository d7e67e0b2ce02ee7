package work

import (
	"cmp"
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/work/task"
)

// replenish brings the queue up to date.
func (d *dispatcher) replenish(ctx context.Context) error {
	// A pinned commit still has the findings that were fixed meanwhile, so only those that were held are offered again.
	if d.Pinned != nil && d.checked != "" && len(d.waiting) == 0 {
		return nil
	}
	queued, err := d.refill(ctx)
	if err != nil {
		return err
	}
	d.held, d.ahead = queued.Held, queued.Ahead
	if d.Pinned != nil {
		d.waiting = queued.Waiting
	}
	for _, t := range slices.Concat(queued.Created, queued.Obsolete) {
		d.seen[t.ID] = true
	}
	return d.askSteward(ctx)
}

// refill offers the findings at HEAD to the queue. It checks again only when HEAD has moved.
func (d *dispatcher) refill(ctx context.Context) (task.Queued, error) {
	if len(d.opts.IDs) > 0 {
		return task.Queued{}, nil
	}
	origin, err := d.Origin(ctx)
	if err != nil {
		return task.Queued{}, err
	}
	if head := origin.Commit; head != d.checked {
		t, err := d.Trees.Commit(ctx, head)
		if err != nil {
			return task.Queued{}, err
		}
		opts := check.Options{Ignore: d.Config.Check.Ignore, Thresholds: d.Config.Check.Thresholds, Fixes: true}
		if d.opts.Path != "" {
			opts.Paths = []string{d.opts.Path}
		}
		rules := slices.DeleteFunc(slices.Clone(d.Rules), func(r check.Rule) bool { return !d.selectsType(r.Type) })
		var calls []capability.Call
		if d.opts.Depth == 0 || d.opts.Depth == check.DepthFull {
			calls = d.Capabilities.ForScan(d.opts.Types)
		}
		if d.report, err = d.Capabilities.Scan(ctx, t, rules, calls, opts); err != nil {
			return task.Queued{}, err
		}
		if d.checked, d.fault = head, d.report.Fault(); !d.opts.DryRun {
			if err := d.report.Record(ctx); err != nil {
				return task.Queued{}, err
			}
		}
	}
	return d.Offer(ctx, d.report, Terms{Branch: origin.Branch, Only: d.waiting, Covers: d.selects, Advice: len(d.opts.Types) > 0 || d.opts.Depth == check.DepthFull, DryRun: d.opts.DryRun})
}

// Terms say how a scan is offered to the queue.
type Terms struct {
	// Branch is the one that the tasks are meant for.
	Branch string
	// Covers tells whether the scan looked where a task's findings are.
	Covers func(task.Task) bool
	// Only, if set, holds the findings to queue.
	Only []check.Finding
	// Advice queues advice too, and DryRun stores nothing.
	Advice, DryRun bool
}

// Offer queues the findings in a scan of a commit, as far as the throttle
// allows, and retires the tasks whose findings it shows to be gone.
func (s *Service) Offer(ctx context.Context, scan capability.Scan, terms Terms) (task.Queued, error) {
	wanted := terms.Only
	if wanted == nil {
		wanted = slices.DeleteFunc(slices.Clone(scan.Findings), func(f check.Finding) bool { return f.Tier == check.Advice && !terms.Advice })
	}
	return s.Store.Queue(ctx, task.Scan{
		Commit: scan.Tree.Commit, Found: scan.Findings, Wanted: wanted, Follows: s.follows(ctx, scan.Tree.Commit),
		Covers: func(t task.Task) bool { return terms.Covers(t) && scan.Asked(t.Type, t.Spec.Call) },
		Draft: func(findings []check.Finding) task.Task {
			t := s.draft(scan, findings)
			t.Base, t.Target = scan.Tree.Commit, terms.Branch
			return t
		},
		Limits: s.Config.Work, DryRun: terms.DryRun,
	})
}

// follows returns a test of whether tip has a commit in its history, or nil if no other clone shares the tasks.
func (s *Service) follows(ctx context.Context, tip string) func(string) bool {
	if s.Workspaces.Remote == nil {
		return nil
	}
	known := map[string]bool{tip: true}
	return func(commit string) bool {
		if _, ok := known[commit]; !ok {
			known[commit], _ = s.Repo.IsAncestor(ctx, commit, tip) // git fails on a commit that it has never seen
		}
		return known[commit]
	}
}

// needsNewer is the denial of a task that cannot be done from the commit that a run starts from.
func needsNewer() *task.Denial {
	return &task.Denial{Reason: "it needs newer commits than this run started from: bring your branch and the remote's together, and run it again", Final: true}
}

// unasked reports whether a task is a question that no steward has looked at yet.
func unasked(t task.Task) bool {
	return t.Status == task.Blocked && t.Spec.IsQuestion() && t.Attempts == 0
}

// askSteward reopens the questions that the person has picked out by id or by type.
func (d *dispatcher) askSteward(ctx context.Context) error {
	if len(d.opts.IDs) == 0 && len(d.opts.Types) == 0 {
		return nil
	}
	blocked, err := d.Store.List(ctx, task.Blocked)
	if err != nil {
		return err
	}
	for _, t := range blocked {
		if !unasked(t) || !d.selects(t) || slices.Contains(d.attempted, t.ID) {
			continue
		}
		// With no agent to ask, it stays a question for the person.
		if has, err := d.hasAgent(ctx); !has {
			return err
		}
		if _, err := d.Store.Retry(ctx, "", t.ID); err != nil {
			return err
		}
	}
	return nil
}

func (d *dispatcher) selectsType(name string) bool {
	if len(d.opts.Types) > 0 && !slices.Contains(d.opts.Types, name) {
		return false
	}
	return d.opts.Depth == 0 || d.opts.Depth == check.DepthFull ||
		slices.ContainsFunc(d.Rules, func(r check.Rule) bool { return r.Type == name && r.Depth <= d.opts.Depth })
}

func (d *dispatcher) selects(t task.Task) bool {
	if len(d.opts.IDs) > 0 {
		return slices.Contains(d.opts.IDs, t.ID)
	}
	under := func(name string) bool { return name != "" && tree.Match([]string{d.opts.Path}, name) }
	return d.selectsType(t.Type) && (!t.Held || len(d.opts.Types) > 0) &&
		(d.opts.Path == "" || under(t.Path) || slices.ContainsFunc(t.Spec.Scope.Paths, under))
}

// pending lists the selected tasks that wait, in the order to try them.
func (d *dispatcher) pending(ctx context.Context) ([]task.Task, error) {
	tasks, err := d.Store.List(ctx, task.Pending)
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool { return !d.selects(t) })
	prioritize(tasks)
	return tasks, err
}

// prioritize puts built-in fixes first, then what is critical, and otherwise keeps the order.
func prioritize(tasks []task.Task) {
	rank := func(t task.Task) (n int) {
		if !t.Fixable {
			n += 2
		}
		if !t.Critical {
			n++
		}
		return n
	}
	slices.SortStableFunc(tasks, func(a, b task.Task) int { return cmp.Compare(rank(a), rank(b)) })
}
