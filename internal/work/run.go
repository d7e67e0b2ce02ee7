package work

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/pull"
	"github.com/dojo/dojo/internal/work/task"
)

// A run is the state of one pass through the work, whether this process or
// a fleet does the tasks. It is for one goroutine.
type run struct {
	store       *task.Store
	maintenance *land.Maintenance
	pulls       *pull.Service
	feed        *feed
	selection   selection
	opts        Options
	now         func() time.Time
	report      func(attempt.Event)
	// since is when the run began, by the store's clock.
	since time.Time

	// seen holds the ids of the tasks that the result lists, and attempted those that the run took on.
	seen      map[string]bool
	attempted []string
	// denials says, by id, why each pending task was last not started.
	denials map[string]*task.Denial
	// surveyed means that a round has gone through: the checks have run, and each pending task was considered.
	surveyed bool
	// awaited is what the run last said that it waits for.
	awaited string
	// followed is when the run last looked at the pull requests.
	followed time.Time
}

// followInterval is how long a run lets pass before it looks at the pull requests again.
const followInterval = time.Minute

// newRun begins a run at HEAD, or at the origin that is pinned.
func (s *Service) newRun(ctx context.Context, opts Options, pinned *attempt.Origin) (*run, error) {
	since, err := s.store.Now(ctx)
	if err != nil {
		return nil, err
	}
	r := &run{
		store: s.store, maintenance: s.maintenance, pulls: s.pulls, opts: opts, now: s.now, report: s.report, since: since,
		seen: map[string]bool{}, denials: map[string]*task.Denial{},
	}
	// This comes first, since it may make a named task pending.
	if err := r.followPulls(ctx); err != nil {
		return nil, err
	}
	selected, named, err := newSelection(ctx, s.store, s.checks, opts)
	if err != nil {
		return nil, err
	}
	r.selection = selected
	r.feed = &feed{queue: s.queue, checks: s.checks, selection: selected, pinned: pinned}
	for _, id := range named {
		r.seen[id] = true
	}
	return r, nil
}

// followPulls brings the proposed tasks up to date, unless that has just been done.
func (r *run) followPulls(ctx context.Context) error {
	if r.now().Sub(r.followed) < followInterval {
		return nil
	}
	changed, err := r.pulls.Follow(ctx)
	r.followed = r.now()
	for _, t := range changed {
		r.seen[t.ID] = true
		r.report(attempt.Event{Kind: attempt.Milestone, Task: t, Text: t.Reason})
	}
	return err
}

// reap returns the tasks of dead processes to the queue.
func (r *run) reap(ctx context.Context) error {
	released, err := r.maintenance.Reap(ctx)
	for _, t := range released {
		r.report(attempt.Event{Kind: attempt.Warning, Task: t, Text: t.Reason})
	}
	return err
}

// replenish brings the queue up to date. It returns the questions that the person has
// selected by id or by type, for which an agent may now draft options.
func (r *run) replenish(ctx context.Context) (questions []string, err error) {
	if err := r.followPulls(ctx); err != nil {
		return nil, err
	}
	queued, err := r.feed.refill(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range slices.Concat(queued.Created, queued.Obsolete) {
		r.seen[t.ID] = true
	}
	if !r.selection.explicit() {
		return nil, nil
	}
	blocked, err := r.store.List(ctx, task.Blocked)
	for _, t := range r.selection.filter(blocked) {
		if isNewQuestion(t) && !slices.Contains(r.attempted, t.ID) {
			questions = append(questions, t.ID)
		}
	}
	return questions, err
}

// reopen makes questions pending, so that an agent drafts options for them.
func (r *run) reopen(ctx context.Context, questions []string) error {
	if len(questions) == 0 {
		return nil
	}
	_, err := r.store.Retry(ctx, "", questions...)
	return err
}

// tookOn counts a task as attempted.
func (r *run) tookOn(id string) {
	if !slices.Contains(r.attempted, id) {
		r.attempted = append(r.attempted, id)
	}
}

// pastDeadline reports whether the run's time is up. It goes by the wall clock, which alone runs while the machine sleeps.
func (r *run) pastDeadline() bool {
	return !r.opts.Until.IsZero() && r.now().After(r.opts.Until.Round(0))
}

// atMax reports whether a count of tasks has reached the run's --max.
func (r *run) atMax(taken int) bool { return r.opts.Max > 0 && taken >= r.opts.Max }

func (r *run) denyOverMax() *task.Denial {
	return task.Deny(task.Unrunnable, "this run has reached --max %d", r.opts.Max)
}

// denyOutdated is the denial of a task that cannot be done from the commit that a run starts from.
func denyOutdated() *task.Denial {
	return task.Deny(task.Unrunnable,
		"it needs newer commits than this run started from: bring your branch and the remote's together, and run it again")
}

// result returns what the run has done. payer is the name under which its spending was recorded.
func (r *run) result(ctx context.Context, payer string) (Result, error) {
	tasks, err := r.store.Some(ctx, slices.Collect(maps.Keys(r.seen)))
	if err != nil {
		return Result{}, err
	}
	result := r.feed.result()
	result.Tasks, result.Attempted = tasks, r.attempted
	result.CutShort = !r.surveyed
	for i, t := range tasks {
		denial := r.denials[t.ID]
		if denial == nil || t.Status != task.Pending || t.Waiting {
			continue
		}
		tasks[i].Reason = cmp.Or(t.Reason, denial.Reason)
		if !slices.ContainsFunc(result.Held, func(h task.Hold) bool { return h.Reason == denial.Reason }) {
			result.Held = append(result.Held, denial.Hold())
		}
	}
	if err := r.feed.queue.hintAtImported(ctx, &result); err != nil {
		return result, err
	}
	if result.Counts, err = r.store.Counts(ctx); err != nil {
		return result, err
	}
	if result.Spent, err = r.store.SpentBy(ctx, payer, r.since); err != nil {
		return result, err
	}
	result.SpentOnExams, err = r.store.SpentOnExams(ctx, payer, r.since)
	return result, err
}
