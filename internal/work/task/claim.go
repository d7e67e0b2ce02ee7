package task

import (
	"cmp"
	"context"
	"fmt"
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
	Config      config.Config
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

// A Denial says why a task cannot be claimed now.
type Denial struct {
	Reason string
	// Until is when it lifts by itself, if that is known.
	Until time.Time
	// Busy means that it lifts when some running task ends.
	Busy bool
	// General means that it holds for every task of this agent.
	General bool
	// Final means that no waiting lifts it for this holder.
	Final bool
	// Setting is the key of the limit behind it, if waiting for a running task does not lift it.
	Setting string
	// Moved means that the task is no longer as the claimant saw it.
	Moved bool
	// Pause is the provider's fault, if that is the reason.
	Pause *Pause
}

// Claim leases a pending task. In one transaction it checks the throttle,
// reserves a share of the budgets and takes the next lease number. It returns
// either a lease or a denial.
func (s *Store) Claim(ctx context.Context, id string, c Claim) (lease *Lease, denial *Denial, err error) {
	err = s.write(ctx, func(x tx) error {
		t, running := x.get(id), x.list(Claimed, Running)
		if t.reserved, denial = x.vet(t, running, c); denial != nil {
			lease = nil
			return nil
		}
		if t.Actor = ""; c.Agent != Builtin {
			t.Actor = x.enlist(t.Posture, running)
		}
		t.Status, t.Reason, t.Agent, t.ClaimedAt = Claimed, "", c.Agent, Stamp{x.now}
		t.Lease, t.holder = t.Lease+1, c.holder()
		t.heartbeatAt, t.heartbeatMS = x.now, max(1, c.Config.Work.Heartbeat.Milliseconds())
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

// declinedBy begins the reason of a task that a worker has turned down.
const declinedBy = "the worker on "

// Declined reports whether the latest word on a task is that a worker cannot take it.
func (t Task) Declined() bool { return strings.HasPrefix(t.Reason, declinedBy) }

// Decline records why the worker on a host cannot take a pending task, for a person on another machine.
func (s *Store) Decline(ctx context.Context, id, host string, why error) error {
	reason := fmt.Sprintf("%s%s cannot take it: %v", declinedBy, host, why)
	return s.write(ctx, func(x tx) error {
		if t := x.get(id); t.Status == Pending && t.Reason != reason {
			t.Reason = reason
			x.save(t)
		}
		return nil
	})
}

func checkTurn(t Task, running []Task) *Denial {
	switch {
	case t.Status != Pending:
		return &Denial{Reason: fmt.Sprintf("it is %s", t.Status), Final: true, Moved: true}
	case t.Waiting:
		return &Denial{Reason: t.Reason, Final: true, Moved: true}
	case t.Path != "" && slices.ContainsFunc(running, func(other Task) bool { return other.Path == t.Path }):
		return &Denial{Reason: "another task is at work on " + t.Path, Busy: true}
	case t.Project != "" && slices.ContainsFunc(running, func(other Task) bool {
		return other.Project == t.Project && tree.Overlap(other.Spec.Scope.Paths, t.Spec.Scope.Paths)
	}):
		return &Denial{Reason: "another track is at work on the same paths", Busy: true}
	}
	return nil
}

func (x tx) checkThrottle(t Task, running []Task, c Claim) *Denial {
	limits := c.Config.Work
	for _, pause := range x.pauses() {
		if pause.Provider == c.Agent && pause.holds(x.now, c.Since) {
			return &Denial{Reason: pause.Message, Until: pause.ends(), General: true, Final: pause.ends().IsZero(), Pause: &pause}
		}
	}
	agents := slices.DeleteFunc(slices.Clone(running), func(other Task) bool { return other.Agent == Builtin })
	if len(agents) >= limits.MaxConcurrentAgents {
		return &Denial{Reason: fmt.Sprintf("every agent slot is taken (max_concurrent_agents is %d)", limits.MaxConcurrentAgents), Busy: true, General: true}
	}
	if t.Origin != FromPerson && db.Value[int](x.Tx, "count_unreviewed", x.repo) >= limits.MaxUnreviewed {
		return &Denial{Reason: fmt.Sprintf("enough fixes wait for `dojo review` (max_unreviewed is %d)", limits.MaxUnreviewed), Setting: "max_unreviewed"}
	}
	return nil
}
