package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// maxText is the size in bytes of the longest step, reason or summary.
const maxText = 4 << 10

// addWorkTools offers the tools that start and end tasks.
func (s *server) addWorkTools() {
	define(s, "agent_spawn", writes,
		"Have dojo's own agent do a task: give task_id, or task_type and path. Returns at once; poll with task_get.",
		s.spawn)
	define(s, "task_claim", writes,
		"Do a task yourself: get its prompt and a worktree, under a lease. With no input, takes the next one.",
		s.claim)
	define(s, "agent_heartbeat", writes, "Keep the lease on a claimed task. Call it every few minutes.", s.heartbeat)
	define(s, "task_complete", writes,
		"Have the referee judge a claimed task's worktree. "+
			"If the task still runs, mend the cause or add the proof, and call again.",
		s.complete)
	define(s, "task_fail", writes, "Give up a claimed task that cannot be done honestly.", s.fail)
}

type orderInput struct {
	TaskID   string `json:"task_id,omitempty"`
	TaskType string `json:"task_type,omitempty" jsonschema:"a finding's type, or a template's name"`
	Path     string `json:"path,omitempty"`
}

func (s *server) order(in orderInput) work.Order {
	return work.Order{ID: in.TaskID, Type: in.TaskType, Path: in.Path, Dir: s.app.Dir}
}

func (s *server) spawn(ctx context.Context, req *sdk.CallToolRequest, in orderInput) (taskResult, error) {
	if in.TaskID == "" && in.TaskType == "" {
		return taskResult{}, fault.Input("usage",
			"say what to work on: a task_id from task_list, or a task_type and path from dojo_check")
	}
	started, refused := make(chan string, 1), make(chan error, 1)
	s.background(func(ctx context.Context) {
		underWay := false
		err := s.runOrder(ctx, s.order(in), func(id string) {
			underWay = true
			started <- id
		})
		if !underWay {
			refused <- cmp.Or(err, errors.New("the task did not start: see task_list"))
		} else if err != nil && ctx.Err() == nil {
			s.app.Warn(err.Error())
		}
	})
	select {
	case id := <-started:
		return s.getTask(ctx, req, idInput{id})
	case err := <-refused:
		return taskResult{}, err
	case <-ctx.Done():
		return taskResult{}, context.Cause(ctx)
	}
}

// runOrder has dojo's own agent do the first task of an order: see [work.Service.Spawn].
func (s *server) runOrder(ctx context.Context, order work.Order, started func(id string)) error {
	_, err := inRepository(ctx, s, func(r *app.Repository) (none struct{}, _ error) {
		service, err := r.Work(ctx, attempt.Warnings(s.app.Warn))
		if err != nil {
			return none, err
		}
		chooser, err := r.Chooser(ctx, app.AgentFlags{Agent: s.Agent})
		if err != nil {
			return none, err
		}
		return none, service.Spawn(ctx, order, chooser, started)
	})
	return err
}

type claimResult struct {
	Task     shownTask `json:"task"`
	Worktree string    `json:"worktree"`
	Prompt   string    `json:"prompt"`
	// LeaseSeconds is how long the lease lasts without a heartbeat.
	LeaseSeconds int `json:"lease_seconds"`
}

func (s *server) claim(ctx context.Context, req *sdk.CallToolRequest, in orderInput) (claimResult, error) {
	// The work under a lease that has run out becomes a draft, which this claim may then pick up.
	if err := s.sessions.prune(ctx); err != nil {
		return claimResult{}, err
	}
	claimed, err := openSession(ctx, s.app, s.order(in), s.client(req))
	if err != nil {
		return claimResult{}, err
	}
	a := claimed.work.Attempt
	out := claimResult{Task: show(a.Task), Worktree: a.Dir, Prompt: a.Prompt, LeaseSeconds: int(a.Task.LeaseTimeout() / time.Second)}
	s.sessions.add(claimed)
	return out, nil
}

var notInName = lazy.New(`[^\w.-]+`)

// client is the agent of the tasks that this connection claims. The prefix keeps it apart from dojo's own agents.
func (s *server) client(req *sdk.CallToolRequest) string {
	name := s.Actor
	if info := req.ClientInfo(); name == "" && info != nil {
		name = info.Name
	}
	name = notInName.ReplaceAllString(name, "-")
	return "mcp:" + cmp.Or(name[:min(len(name), 40)], "client")
}

type heartbeatInput struct {
	ownInput
	Step string `json:"step,omitempty" jsonschema:"what you are doing"`
}

func (s *server) heartbeat(ctx context.Context, _ *sdk.CallToolRequest, in heartbeatInput) (out taskResult, err error) {
	if err := checkText("step", in.Step); err != nil {
		return out, err
	}
	err = s.sessions.with(ctx, in.TaskID, func(a *attempt.Connected) error {
		if err := a.Beat(context.WithoutCancel(ctx), strings.TrimSpace(in.Step)); err != nil {
			return err
		}
		if !a.Active() {
			return notHeld(a.Task)
		}
		out.Task = show(a.Task)
		return nil
	})
	return out, err
}

type completeInput struct {
	ownInput
	Summary string `json:"summary,omitempty" jsonschema:"your account of the change, as the prompt asks"`
}

type completeResult struct {
	Task shownTask `json:"task"`
	// Receipt is null if the task needs no change.
	Receipt *referee.Receipt `json:"receipt"`
	Next    string           `json:"next"`
}

func (s *server) complete(ctx context.Context, _ *sdk.CallToolRequest, in completeInput) (completeResult, error) {
	var out completeResult
	if err := checkText("summary", in.Summary); err != nil {
		return out, err
	}
	done := make(chan error, 1)
	// A client that stops waiting for slow tests gets the verdict when it asks again.
	s.background(func(lasting context.Context) {
		done <- s.sessions.with(lasting, in.TaskID, func(a *attempt.Connected) error {
			receipt, err := a.Complete(lasting, in.Summary)
			a.Unheard = ctx.Err() != nil
			if err != nil {
				return err
			}
			if receipt == nil && a.Task.Status != task.Obsolete {
				return notHeld(a.Task)
			}
			out = completeResult{show(a.Task), receipt, afterVerdict(a, receipt)}
			return nil
		})
	})
	select {
	case err := <-done:
		return out, err
	case <-ctx.Done():
		return completeResult{}, context.Cause(ctx)
	}
}

func afterVerdict(a *attempt.Connected, receipt *referee.Receipt) string {
	switch {
	case a.Active() && receipt.Shown != "":
		return "The change fails an exam, which a second agent wrote from the request alone. " +
			"The receipt's `shown` has one of its tests. Mend the cause and call task_complete again or, " +
			"if the test is wrong, end the summary with `DISPUTE: reason`. " + receipt.Advice
	case a.Active() && receipt.Passed:
		return "The change is unproven. " + receipt.Advice +
			" Then call task_complete again. If no test can show it, end the summary with `UNTESTABLE: reason`."
	case a.Active():
		return "The referee refused the change. Mend the cause in the worktree and call task_complete again, or call task_fail."
	case a.Task.Status == task.Completed:
		return "It is " + receipt.Headline() + ", and the worktree is gone. " +
			"Tell the user that it waits for `dojo review " + a.Task.ID + "`."
	}
	return "The task is " + string(a.Task.Status) + ", and the worktree is gone. Tell the user why: " + a.Task.Reason
}

type failInput struct {
	ownInput
	Reason string `json:"reason"`
}

func (s *server) fail(ctx context.Context, _ *sdk.CallToolRequest, in failInput) (out taskResult, err error) {
	in.Reason = strings.TrimSpace(in.Reason)
	if in.Reason == "" {
		return out, fault.Input("usage", "give a reason, which the user and the next agent will read")
	}
	if err := checkText("reason", in.Reason); err != nil {
		return out, err
	}
	err = s.sessions.with(ctx, in.TaskID, func(a *attempt.Connected) error {
		if !a.Active() {
			return notHeld(a.Task)
		}
		if err := a.Fail(context.WithoutCancel(ctx), in.Reason); err != nil {
			return err
		}
		if a.Task.Status != task.Failed && a.Task.Status != task.Completed {
			return notHeld(a.Task) // the lease was lost meanwhile
		}
		out.Task = show(a.Task)
		return nil
	})
	return out, err
}

func checkText(name, text string) error {
	if len(text) > maxText {
		return fault.Input("limit", "the %s is %d bytes long: keep it to %d", name, len(text), maxText)
	}
	return nil
}

func notHeld(t task.Task) error {
	advice := "stop working on it"
	if t.Status == task.Pending {
		advice = "call task_claim for a new worktree, which will hold your work so far"
	}
	return fault.Refused("lease", "you no longer hold task %s, which is %s: %s", t.ID, t.Status, advice)
}
