package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// A Run hands tasks to the workers under one set of terms. It implements [work.Fleet].
type Run struct {
	line
	terms Terms
	// issued holds the job of the latest ticket that each task was seen to have.
	issued map[string]int64
}

// Begin starts a run.
func Begin(ctx context.Context, shared *task.Shared, terms Terms) (*Run, error) {
	l, err := connect(ctx, shared, &river.Config{})
	return &Run{l, terms, map[string]int64{}}, err
}

// Run implements [work.Fleet].
func (r *Run) Run() string { return r.terms.Run }

// HasAgent implements [work.Fleet].
func (r *Run) HasAgent() bool { return r.terms.Agent != NoAgent }

// Wanted implements [work.Fleet].
func (r *Run) Wanted() string {
	if !r.HasAgent() {
		return "--repo URL"
	}
	return "--repo URL --agent " + cmp.Or(r.terms.Agent, "NAME")
}

func (r *Run) here(params *river.JobListParams) *river.JobListParams {
	return params.TagsAll(queue(r.terms.Repo, ""))
}

// Carry implements [work.Fleet].
func (r *Run) Carry(ctx context.Context, pending []task.Task) (returned map[string]work.Return, err error) {
	err = r.shared.Patiently(ctx, func() error {
		returned, err = r.carry(ctx, pending)
		return err
	})
	return returned, err
}

func (r *Run) carry(ctx context.Context, pending []task.Task) (map[string]work.Return, error) {
	if err := r.mend(ctx, r.here(river.NewJobListParams())); err != nil {
		return nil, err
	}
	stubs, err := r.list(ctx, r.here(unfinished()))
	if err != nil {
		return nil, err
	}
	live := map[string]stub{}
	for _, s := range stubs {
		live[s.Task] = s
	}
	returned, issuing := map[string]work.Return{}, []river.InsertManyParams{}
	for _, t := range pending {
		s, travelling := live[t.ID]
		earlier, issued := r.issued[t.ID]
		switch {
		case !t.Fixable && !r.HasAgent():
			returned[t.ID] = work.Return{Denial: needsAgent()}
			continue
		case travelling && s.Run == r.terms.Run:
			r.issued[t.ID] = s.job.ID
			continue
		case travelling && s.Since.After(r.terms.Since):
			continue
		case travelling:
			// An earlier run's ticket gives way to this run's terms.
			if err := r.cancel(ctx, s); err != nil {
				return nil, err
			}
		case issued:
			back, err := r.fate(ctx, earlier, t)
			if err != nil {
				return nil, err
			}
			if delete(r.issued, t.ID); back != nil {
				returned[t.ID] = *back
			}
			// Otherwise the task has been done since it was read, or gets a new ticket next time.
			continue
		}
		issuing = append(issuing, r.terms.issue(t))
	}
	for batch := range slices.Chunk(issuing, 1000) {
		inserted, err := r.river.InsertMany(ctx, batch)
		if err != nil {
			return nil, failed(err)
		}
		for i, result := range inserted {
			r.issued[batch[i].Args.(ticket).Task] = result.Job.ID
		}
	}
	return returned, nil
}

// fate returns why a finished ticket left its task pending, or nil if it did not say.
func (r *Run) fate(ctx context.Context, id int64, t task.Task) (*work.Return, error) {
	finished, err := r.list(ctx, river.NewJobListParams().IDs(id))
	if len(finished) == 0 {
		return nil, err
	}
	var back work.Return
	switch job := finished[0].job; {
	case job.State == rivertype.JobStateDiscarded:
		back.Denial = task.Denial{Reason: job.Errors[len(job.Errors)-1].Error, Final: true}
		back.Err = fault.Outside("worker", "task %s failed on a worker: %s", t.ID, back.Denial.Reason)
	case json.Unmarshal(job.Output(), &back.Denial) != nil:
		return nil, nil
	}
	return &back, nil
}

// Withdraw implements [work.Fleet].
func (r *Run) Withdraw(ctx context.Context) error {
	return r.shared.Patiently(ctx, func() error {
		stubs, err := r.list(ctx, r.here(unfinished()))
		if err != nil {
			return err
		}
		started, err := r.shared.Store(r.terms.Repo).List(ctx, task.Claimed, task.Running)
		if err != nil {
			return err
		}
		return r.cancel(ctx, slices.DeleteFunc(stubs, func(s stub) bool {
			return s.Run != r.terms.Run || slices.ContainsFunc(started, func(t task.Task) bool { return t.ID == s.Task })
		})...)
	})
}

func needsAgent() task.Denial {
	return task.Denial{Reason: "it needs an agent: run `dojo work --fleet --agent NAME`", General: true, Final: true}
}
