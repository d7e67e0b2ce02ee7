package task

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db"
)

// A Claim is a process's request to run a task.
type Claim struct {
	// Holder names the process, and Since is when it began to work.
	Holder string
	Since  time.Time
	// Run, if set, names a run that many processes work for. Since and BudgetUSD are then that run's.
	Run string
	// Agent is who will do the work, and ReportsCost whether it says what it spends.
	Agent       string
	ReportsCost bool
	// ExaminerReportsCost means that one who may examine the work does.
	ExaminerReportsCost bool
	Config              config.Config
	// BudgetUSD caps what the holder spends in all. Zero is no cap.
	BudgetUSD float64
}

// runMark joins a process and its run in the holder that a task stores.
const runMark = " for "

func (c Claim) holder() string { return strings.TrimSuffix(c.Holder+runMark+c.Run, runMark) }

// payer is whose budget the claim spends.
func (c Claim) payer() string { return cmp.Or(c.Run, c.Holder) }

// Process names the process that holds the task's latest lease.
func (t Task) Process() string {
	process, _, _ := strings.Cut(t.holder, runMark)
	return process
}

// Host names the machine of that process.
func (t Task) Host() string {
	host, _, _ := strings.Cut(t.holder, "/")
	return host
}

func (t Task) payer() string {
	process, run, _ := strings.Cut(t.holder, runMark)
	return cmp.Or(run, process)
}

// Claim leases a pending task. In one transaction it checks the throttle,
// reserves a share of the budgets and takes the next lease number. It returns
// either a lease or a denial.
func (s *Store) Claim(ctx context.Context, id string, c Claim) (lease *Lease, denial *Denial, err error) {
	err = s.write(ctx, func(x tx) error {
		t := x.get(id)
		running := x.list(Claimed, Running)
		t.reserved, denial = x.vet(t, running, c)
		if denial != nil {
			lease = nil
			return nil
		}
		t.Actor = ""
		if c.Agent != Builtin {
			t.Actor = x.enlist(t.Posture, running)
		}
		t.Status = Claimed
		t.Reason = ""
		t.Agent = c.Agent
		t.ClaimedAt = Stamp{x.now}
		t.Lease++
		t.holder = c.holder()
		t.heartbeatAt = x.now
		t.heartbeatMS = max(1, c.Config.Work.Heartbeat.Milliseconds())
		x.Exec("set_config", t.ID, db.JSON(&c.Config))
		lease = &Lease{Task: x.save(t), store: s, claim: c}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return lease, denial, nil
}

// vet returns either the share of the budgets that a claim gets, or its denial.
func (x tx) vet(t Task, running []Task, c Claim) (Spend, *Denial) {
	if denial := checkTurn(t, running); denial != nil || c.Agent == Builtin {
		return Spend{}, denial
	}
	if denial := x.checkThrottle(t, running, c); denial != nil {
		return Spend{}, denial
	}
	return x.reserve(t, running, c)
}

// Decline records why a worker cannot take a pending task, for a person on another machine.
func (s *Store) Decline(ctx context.Context, id, reason string) error {
	return s.write(ctx, func(x tx) error {
		if t := x.get(id); t.Status == Pending && t.Reason != reason {
			t.Reason = reason
			x.save(t)
		}
		return nil
	})
}

// checkTurn denies a task that is not ready, or that would get in the way of one that is running.
func checkTurn(t Task, running []Task) *Denial {
	onSamePaths := func(other Task) bool {
		return t.Project != "" && other.Project == t.Project && tree.Overlap(other.Spec.Scope.Paths, t.Spec.Scope.Paths)
	}
	switch {
	case t.Status != Pending:
		return Deny(NotReady, "it is %s", t.Status)
	case t.Waiting:
		return Deny(NotReady, "%s", t.Reason)
	case slices.ContainsFunc(running, t.Overlaps):
		return Deny(PathsBusy, "another task is at work on %s", cmp.Or(t.Path, "the same files"))
	case slices.ContainsFunc(running, onSamePaths):
		return Deny(PathsBusy, "another track is at work on the same paths")
	}
	return nil
}

func (x tx) checkThrottle(t Task, running []Task, c Claim) *Denial {
	if pause, paused := x.pauseOn(c.Agent, c.Since); paused {
		return pause.denial()
	}
	limits := c.Config.Work
	if countAgents(running) >= limits.MaxConcurrentAgents {
		return Deny(AgentsBusy, "every agent slot is taken (max_concurrent_agents is %d)", limits.MaxConcurrentAgents)
	}
	if t.Origin != FromPerson && db.Value[int](x.Tx, "count_unreviewed", x.repo) >= limits.MaxUnreviewed {
		return atLimit(AwaitsReview, "enough fixes wait for `dojo review`", "max_unreviewed", limits.MaxUnreviewed)
	}
	return nil
}

// countAgents counts the running tasks that an agent does, and not the built-in fixer.
func countAgents(running []Task) int {
	n := 0
	for _, t := range running {
		if t.Agent != Builtin {
			n++
		}
	}
	return n
}
