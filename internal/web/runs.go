package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// endedRuns is how many runs are remembered after they have ended.
const endedRuns = 20

// A run is work that the server does, as `dojo work` would.
type run struct {
	ID string `json:"id"`
	// Goal says what it is for. No two runs that are under way have the same.
	Goal string `json:"goal"`
	// Finding is the id of the one that it is to fix, if it is for one.
	Finding string `json:"finding"`
	// Agent is "" if the settings choose, and BudgetUSD 0 if only their budgets hold.
	Agent     string  `json:"agent"`
	BudgetUSD float64 `json:"budget_usd"`
	// Status is "running", "stopping", "stopped" or "ended".
	Status    string     `json:"status"`
	StartedAt task.Stamp `json:"started_at"`
	EndedAt   task.Stamp `json:"ended_at"`
	Warnings  []string   `json:"warnings"`

	// The rest is known once it is over. Tasks are the ids of those that it took on.
	Tasks []string    `json:"tasks"`
	Spent task.Spend  `json:"spent"`
	Held  []task.Hold `json:"held"`
	Error string      `json:"error"`

	stop context.CancelFunc
	done chan struct{}
}

// Active reports whether the run is under way.
func (r run) Active() bool { return r.EndedAt.IsZero() }

// A job is the work of a run.
type job func(context.Context, *work.Service, *agent.Chooser) (work.Result, error)

// A runList holds the server's runs, the newest first. It is safe for concurrent use.
type runList struct {
	mu   sync.Mutex
	runs []run
}

func (l *runList) list() []run {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append([]run{}, l.runs...)
}

// activeOrLatest returns the runs that are under way or, if none is, the newest.
func (l *runList) activeOrLatest() []run {
	all := l.list()
	active := slices.DeleteFunc(slices.Clone(all), func(r run) bool { return !r.Active() })
	if len(active) > 0 {
		return active
	}
	return all[:min(1, len(all))]
}

// add lists a run, unless one for the same goal is under way. It forgets the oldest of those that have ended.
func (l *runList) add(added run) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	sameGoal := func(r run) bool { return r.Active() && r.Goal == added.Goal && r.Finding == added.Finding }
	if slices.ContainsFunc(l.runs, sameGoal) {
		return fault.Refused("busy", "that is under way already")
	}
	ended := 0
	l.runs = slices.DeleteFunc(slices.Insert(l.runs, 0, added), func(r run) bool {
		if !r.Active() {
			ended++
		}
		return !r.Active() && ended > endedRuns
	})
	return nil
}

// updateRun changes a run, and returns it.
func (s *Server) updateRun(id string, change func(*run)) (run, error) {
	defer s.changes.notify()
	s.runs.mu.Lock()
	defer s.runs.mu.Unlock()
	at := slices.IndexFunc(s.runs.runs, func(r run) bool { return r.ID == id })
	if at < 0 {
		return run{}, fault.Input("id", "this server has no run %.40q", id)
	}
	change(&s.runs.runs[at])
	return s.runs.runs[at], nil
}

// start begins a run that lasts until it ends, or it or the server is stopped. It returns
// once the run is under way, or with what keeps it from that, such as a lack of trust.
func (s *Server) start(r run, do job) (run, error) {
	r.ID = strings.ToLower(rand.Text()[:8])
	r.Status = "running"
	r.StartedAt = task.Stamp{Time: s.now()}
	r.Warnings, r.Tasks, r.Held = []string{}, []string{}, []task.Hold{}
	r.done = make(chan struct{})
	started := make(chan error, 1)
	s.background(func(ctx context.Context) {
		defer close(r.done)
		ctx, r.stop = context.WithCancel(ctx)
		defer r.stop()
		warn := func(text string) {
			s.warn(text)
			// Until the run is listed, a warning is only logged.
			_, _ = s.updateRun(r.ID, func(r *run) { r.warn(text) })
		}
		a := s.open(warn)
		defer s.close(context.WithoutCancel(ctx), a)
		service, agents, err := prepareRun(ctx, a, r.Agent)
		if err == nil {
			err = s.runs.add(r)
		}
		started <- err
		if err != nil {
			return
		}
		s.changes.notify()
		result, err := do(ctx, service, agents)
		s.endRun(r.ID, result, err)
	})
	err := <-started
	return r, err
}

func (r *run) warn(text string) {
	if !slices.Contains(r.Warnings, text) {
		r.Warnings = append(slices.Clip(r.Warnings), text) // copies of the run share the old slice
	}
}

func prepareRun(ctx context.Context, a *app.App, name string) (*work.Service, *agent.Chooser, error) {
	repo, err := a.Repository(ctx)
	if err != nil {
		return nil, nil, err
	}
	agents, err := repo.Chooser(ctx, app.AgentFlags{Agent: name})
	if err == nil && name != "" {
		_, err = agents.Choose(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	service, err := repo.Work(ctx, attempt.Warnings(a.Warn))
	return service, agents, err
}

func (s *Server) endRun(id string, result work.Result, err error) {
	ended, _ := s.updateRun(id, func(r *run) { // a run is listed for as long as it is active
		r.EndedAt = task.Stamp{Time: s.now()}
		r.Spent = result.Spent
		r.Tasks = append([]string{}, result.Attempted...)
		r.Held = append([]task.Hold{}, result.Held...)
		if r.Status == "stopping" || errors.Is(err, context.Canceled) {
			r.Status = "stopped"
			return
		}
		r.Status = "ended"
		if err != nil {
			r.Error = err.Error()
		}
	})
	s.post(ended.notice(result.Refused()))
}

// notice tells of the end of a run. refused means that one of its tasks failed or is blocked.
func (r run) notice(refused bool) notice {
	var n notice
	switch {
	case r.Status == "stopped":
		n = notice{Tone: good, Text: "Stopped: " + r.Goal}
	case r.Error != "":
		n = notice{Tone: bad, Text: "Not done: " + r.Goal, More: r.Error}
	case refused:
		n = notice{Tone: caution, Text: "A task failed or is blocked: " + r.Goal}
	case len(r.Held) > 0:
		n = notice{Tone: caution, Text: "Held back: " + r.Goal, More: r.Held[0].Reason}
	case len(r.Tasks) == 0:
		n = notice{Tone: good, Text: "Nothing to do: " + r.Goal}
	default:
		n = notice{Tone: good, Text: "Ran " + display.GroupedCount(len(r.Tasks), "task") + ": " + r.Goal}
	}
	if len(r.Tasks) == 1 {
		n.Task = r.Tasks[0]
	}
	return n
}

// stopRun stops the run that the address names, and returns once its tasks are back in the queue.
func (s *Server) stopRun(c *call) (run, error) {
	r, err := s.updateRun(c.PathValue("id"), func(r *run) {
		if r.Active() {
			r.Status = "stopping"
			r.stop()
		}
	})
	if err != nil {
		return run{}, err
	}
	select {
	case <-r.done:
	case <-c.Context().Done():
	}
	r, err = s.updateRun(r.ID, func(*run) {}) // read it again
	return r, cmp.Or(err, context.Cause(c.Context()))
}
