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

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// Terms are what the tasks of one run are done under.
type Terms struct {
	// Repo is the repository's key, and Run the run's name.
	Repo string `json:"repo"`
	Run  string `json:"run"`
	attempt.Origin
	// Agent is a name, agent.None, or "" for whichever a worker has.
	Agent string `json:"agent"`
	// Model is that agent's, or "" for the one in the worker's settings.
	Model string `json:"model"`
	// Limits also name the run's examiner and fallback.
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
func queue(repo, agentName string) string {
	return fmt.Sprintf("dojo-%.8x", sha256.Sum256([]byte(repo+"\x00"+agentName)))
}

// repoTag is on every ticket of a repository, whatever its queue.
func repoTag(repo string) string { return queue(repo, "") }

// queueOf returns where a task has to wait under some terms.
func (terms Terms) queueOf(t task.Task) string {
	if t.Fixable {
		return queue(terms.Repo, agent.None)
	}
	return queue(terms.Repo, terms.Agent)
}

// The priorities of tickets, in the order that workers take them.
const (
	criticalPriority = iota + 1
	// A task whose worker died has had its turn in the queue, and does not wait for another.
	replacementPriority
	ordinaryPriority
)

// newTicket returns a new ticket for a task, ready to be inserted.
func (terms Terms) newTicket(t task.Task, priority int) river.InsertManyParams {
	if t.Critical {
		priority = criticalPriority
	}
	opts := &river.InsertOpts{
		Queue: terms.queueOf(t), Priority: priority, Tags: []string{repoTag(terms.Repo)},
		// A failure that is not the task's, such as a push that is refused, gets this many tries.
		MaxAttempts: 3,
	}
	return river.InsertManyParams{Args: ticket{ticketVersion, t.ID, terms}, InsertOpts: opts}
}

// A connection is a River client and its database.
type connection struct {
	shared *task.Shared
	river  *river.Client[pgx.Tx]
}

// connect brings River's own tables up to date, and makes a client.
func connect(ctx context.Context, shared *task.Shared, cfg *river.Config) (connection, error) {
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	driver := riverpgxv5.New(shared.Server)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: cfg.Logger})
	if err != nil {
		return connection{}, err
	}
	err = shared.Alone(ctx, db.Migration, func() error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
	if err != nil {
		return connection{}, queueError(err)
	}
	client, err := river.NewClient(driver, cfg)
	return connection{shared, client}, err
}

func queueError(err error) error {
	if err == nil {
		return nil
	}
	return fault.Outside("database", "the fleet's queue failed: %w", err)
}

// A queuedTicket is a ticket that has been queued, with the state of its job.
type queuedTicket struct {
	ticket
	job *rivertype.JobRow
	// declined is the reason that a worker last gave for not taking it, if one has.
	declined string
}

// declinedKey is where a job's metadata holds [queuedTicket.declined]. The field tag in [readTicket] has to match it.
const declinedKey = "dojo_declined"

// readTicket returns a job's ticket, unless that is unreadable or was replaced while a worker had it.
func readTicket(job *rivertype.JobRow) (s queuedTicket, live bool) {
	var metadata struct {
		Cancelled string `json:"cancel_attempted_at"`
		Declined  string `json:"dojo_declined"`
	}
	if json.Unmarshal(job.EncodedArgs, &s.ticket) != nil || json.Unmarshal(job.Metadata, &metadata) != nil {
		return queuedTicket{}, false
	}
	s.job, s.declined = job, metadata.Declined
	return s, metadata.Cancelled == ""
}

// unfinishedTickets selects the tickets that a worker has, or may yet get.
func unfinishedTickets() *river.JobListParams {
	return river.NewJobListParams().States(
		rivertype.JobStateAvailable, rivertype.JobStateScheduled, rivertype.JobStateRetryable, rivertype.JobStateRunning)
}

// list returns the tickets that params select, less those that were replaced while a worker had them.
func (c connection) list(ctx context.Context, params *river.JobListParams) (tickets []queuedTicket, _ error) {
	const page = 5000
	params = params.Kinds(ticket{}.Kind()).First(page)
	for {
		listed, err := c.river.JobList(ctx, params)
		if err != nil {
			return nil, queueError(err)
		}
		for _, job := range listed.Jobs {
			if s, live := readTicket(job); live {
				tickets = append(tickets, s)
			}
		}
		if len(listed.Jobs) < page {
			return tickets, nil
		}
		params = params.After(listed.LastCursor)
	}
}

func (c connection) cancel(ctx context.Context, tickets ...queuedTicket) error {
	for _, s := range tickets {
		if _, err := c.river.JobCancel(ctx, s.job.ID); err != nil {
			return queueError(err)
		}
	}
	return nil
}
