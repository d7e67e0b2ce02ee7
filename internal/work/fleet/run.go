package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// A Run hands tasks to the workers under one set of terms. It implements [work.Fleet].
type Run struct {
	conn  connection
	terms Terms
	// jobs holds the id of the job of the latest ticket that each task was seen to have.
	jobs map[string]int64
}

// Run implements [work.Fleet].
func (r *Run) Run() string { return r.terms.Run }

// Origin implements [work.Fleet].
func (r *Run) Origin() attempt.Origin { return r.terms.Origin }

// HasAgent implements [work.Fleet].
func (r *Run) HasAgent() bool { return r.terms.Agent != agent.None }

// Wanted implements [work.Fleet].
func (r *Run) Wanted() string {
	if !r.HasAgent() {
		return "--repo URL"
	}
	return "--repo URL --agent " + cmp.Or(r.terms.Agent, "NAME")
}

// inRepo narrows a list of jobs to the tickets of the run's repository.
func (r *Run) inRepo(params *river.JobListParams) *river.JobListParams {
	return params.TagsAll(repoTag(r.terms.Repo))
}

// Carry implements [work.Fleet].
func (r *Run) Carry(ctx context.Context, pending []task.Task) (replies work.Replies, err error) {
	err = r.conn.shared.Patiently(ctx, func() error {
		replies, err = r.carry(ctx, pending)
		return err
	})
	return replies, err
}

func (r *Run) carry(ctx context.Context, pending []task.Task) (work.Replies, error) {
	live, err := r.liveTickets(ctx)
	if err != nil {
		return work.Replies{}, err
	}
	replies := work.Replies{Returned: map[string]work.Return{}, Declined: map[string]string{}}
	var ticketless []task.Task
	for _, t := range pending {
		s, queued := live[t.ID]
		earlier, hadTicket := r.jobs[t.ID]
		switch {
		case !t.Fixable && !r.HasAgent():
			replies.Returned[t.ID] = work.Return{Denial: needsAgent()}
		case queued && s.Run == r.terms.Run:
			r.jobs[t.ID] = s.job.ID
			replies.Declined[t.ID] = s.declined
		case queued && s.Since.After(r.terms.Since):
			// A later run has taken the task over.
			replies.Declined[t.ID] = s.declined
		case queued:
			// An earlier run's ticket gives way to this run's terms.
			if err := r.conn.cancel(ctx, s); err != nil {
				return work.Replies{}, err
			}
			ticketless = append(ticketless, t)
		case hadTicket:
			back, err := r.whyReturned(ctx, earlier, t)
			if err != nil {
				return work.Replies{}, err
			}
			delete(r.jobs, t.ID)
			// If the worker gave no reason, the task has been done since it was read, or gets a new ticket next time.
			if back != nil {
				replies.Returned[t.ID] = *back
			}
		default:
			ticketless = append(ticketless, t)
		}
	}
	return replies, r.issueTickets(ctx, ticketless)
}

// liveTickets replaces the tickets of dead workers, and then returns the repository's unfinished ones by task.
func (r *Run) liveTickets(ctx context.Context) (map[string]queuedTicket, error) {
	if err := r.conn.replaceAbandoned(ctx, r.inRepo(river.NewJobListParams())); err != nil {
		return nil, err
	}
	tickets, err := r.conn.list(ctx, r.inRepo(unfinishedTickets()))
	live := map[string]queuedTicket{}
	for _, s := range tickets {
		live[s.Task] = s
	}
	return live, err
}

func (r *Run) issueTickets(ctx context.Context, tasks []task.Task) error {
	const perInsert = 1000
	for batch := range slices.Chunk(tasks, perInsert) {
		params := make([]river.InsertManyParams, len(batch))
		for i, t := range batch {
			params[i] = r.terms.newTicket(t, ordinaryPriority)
		}
		inserted, err := r.conn.river.InsertMany(ctx, params)
		if err != nil {
			return queueError(err)
		}
		for i, result := range inserted {
			r.jobs[batch[i].ID] = result.Job.ID
		}
	}
	return nil
}

// whyReturned returns why a finished ticket left its task pending, or nil if the worker gave no reason.
func (r *Run) whyReturned(ctx context.Context, id int64, t task.Task) (*work.Return, error) {
	finished, err := r.conn.list(ctx, river.NewJobListParams().IDs(id))
	if len(finished) == 0 {
		return nil, err
	}
	job := finished[0].job
	if job.State == rivertype.JobStateDiscarded {
		reason := job.Errors[len(job.Errors)-1].Error
		return &work.Return{
			Denial: task.Deny(task.Unrunnable, "%s", reason),
			Err:    fault.Outside("worker", "task %s failed on a worker: %s", t.ID, reason),
		}, nil
	}
	var said answer
	if json.Unmarshal(job.Output(), &said) != nil {
		return nil, nil
	}
	return &work.Return{Denial: said.denial()}, nil
}

// Withdraw implements [work.Fleet].
func (r *Run) Withdraw(ctx context.Context) error {
	return r.conn.shared.Patiently(ctx, func() error {
		tickets, err := r.conn.list(ctx, r.inRepo(unfinishedTickets()))
		if err != nil {
			return err
		}
		started, err := r.conn.shared.Store(r.terms.Repo).List(ctx, task.Claimed, task.Running)
		if err != nil {
			return err
		}
		unstarted := slices.DeleteFunc(tickets, func(s queuedTicket) bool {
			return s.Run != r.terms.Run || task.Contains(started, s.Task)
		})
		return r.conn.cancel(ctx, unstarted...)
	})
}

func needsAgent() *task.Denial {
	return task.Deny(task.AgentsStopped, "it needs an agent: run `dojo work --fleet --agent NAME`")
}
