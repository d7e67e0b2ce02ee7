// Package fleet carries tasks to other machines, with River on PostgreSQL.
//
// A task travels as a ticket, which is a River job. The ticket decides only who
// looks at the task next: the worker then claims it as any process does, and the
// lease fences its writes. So a second ticket for a task does no harm, and one
// whose worker has died is replaced rather than reused, since River would let
// that worker finish the job if it came back.
package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// NoAgent is the agent of a run that makes only built-in fixes.
const NoAgent = "none"

// Terms are what the tasks of one run are done under.
type Terms struct {
	// Repo is the repository's key, and Run the run's name.
	Repo string `json:"repo"`
	Run  string `json:"run"`
	attempt.Origin
	// Agent is a name, NoAgent, or "" for whichever a worker has.
	Agent  string      `json:"agent"`
	Limits config.Work `json:"limits"`
	// BudgetUSD caps the spend since Since, and nothing runs after Until. Zero is no limit.
	BudgetUSD float64   `json:"budget_usd"`
	Since     time.Time `json:"since"`
	Until     time.Time `json:"until,omitzero"`
}

// ticketVersion is the format of a ticket. A worker leaves a newer one to others.
const ticketVersion = 1

type ticket struct {
	Version int    `json:"version"`
	Task    string `json:"task"`
	Terms
}

// Kind implements [river.JobArgs].
func (ticket) Kind() string { return "dojo_task" }

// queue names where the tickets of a repository wait for the workers that have an agent.
func queue(repo, agent string) string {
	return fmt.Sprintf("dojo-%.8x", sha256.Sum256([]byte(repo+"\x00"+agent)))
}

// queueOf returns where a task has to wait under some terms.
func (terms Terms) queueOf(t task.Task) string {
	if t.Fixable {
		return queue(terms.Repo, NoAgent)
	}
	return queue(terms.Repo, terms.Agent)
}

func (terms Terms) issue(t task.Task) river.InsertManyParams {
	// A failure that is not the task's, such as a push that is refused, gets this many tries.
	opts := &river.InsertOpts{Queue: terms.queueOf(t), MaxAttempts: 3, Priority: 2, Tags: []string{queue(terms.Repo, "")}}
	if t.Critical {
		opts.Priority = 1
	}
	return river.InsertManyParams{Args: ticket{ticketVersion, t.ID, terms}, InsertOpts: opts}
}

// A line is a connection to River.
type line struct {
	shared *task.Shared
	river  *river.Client[pgx.Tx]
}

// connect brings River's own tables up to date, and makes a client.
func connect(ctx context.Context, shared *task.Shared, cfg *river.Config) (line, error) {
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	driver := riverpgxv5.New(shared.Server)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: cfg.Logger})
	if err != nil {
		return line{}, err
	}
	err = shared.Alone(ctx, db.Migration, func() error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
	if err != nil {
		return line{}, failed(err)
	}
	client, err := river.NewClient(driver, cfg)
	return line{shared, client}, err
}

func failed(err error) error {
	if err == nil {
		return nil
	}
	return fault.Outside("database", "the fleet's queue failed: %w", err)
}

// A stub is a ticket with the state of its job.
type stub struct {
	ticket
	job *rivertype.JobRow
}

// unfinished selects the tickets that a worker has, or may yet get.
func unfinished() *river.JobListParams {
	return river.NewJobListParams().States(rivertype.JobStateAvailable, rivertype.JobStateScheduled, rivertype.JobStateRetryable, rivertype.JobStateRunning)
}

// list returns the tickets that params select, less those that were replaced while a worker had them.
func (l line) list(ctx context.Context, params *river.JobListParams) (stubs []stub, _ error) {
	const page = 5000
	for params = params.Kinds(ticket{}.Kind()).First(page); ; {
		listed, err := l.river.JobList(ctx, params)
		if err != nil {
			return nil, failed(err)
		}
		for _, job := range listed.Jobs {
			var marks struct {
				Cancelled string `json:"cancel_attempted_at"`
			}
			s := stub{job: job}
			if json.Unmarshal(job.EncodedArgs, &s.ticket) == nil && json.Unmarshal(job.Metadata, &marks) == nil && marks.Cancelled == "" {
				stubs = append(stubs, s)
			}
		}
		if len(listed.Jobs) < page {
			return stubs, nil
		}
		params = params.After(listed.LastCursor)
	}
}

func (l line) cancel(ctx context.Context, stubs ...stub) error {
	for _, s := range stubs {
		if _, err := l.river.JobCancel(ctx, s.job.ID); err != nil {
			return failed(err)
		}
	}
	return nil
}
