package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/work/launch"
	"github.com/dojo/dojo/internal/work/task"
)

// Run begins an attempt and lets the agent work in the checkout. When it
// returns nil, the files there are ready to be judged, whatever the agent said
// or however it exited.
func (a *Attempt) Run(ctx context.Context, adapter agent.Adapter) error {
	req, err := a.request(ctx, adapter)
	if err != nil {
		return err
	}
	if err := a.checkout.MarkAsWork(); err != nil {
		return err
	}
	a.unsaved = true
	stopTools := a.offerTools(ctx, &req)
	defer stopTools()
	number, err := a.lease.Begin(ctx)
	if err != nil {
		return err
	}
	a.report(Milestone, "attempt %d, by %s", a.task.Attempts+1, adapter.Name())
	result, err := a.supervise(ctx, adapter, req, number)
	if err != nil {
		return err
	}
	said := agent.ReadAccount(result.Final)
	a.recordAccount(said, result, a.runner.lab.Confinement())
	switch {
	case result.Ending == agent.Interrupted:
		return errors.Join(context.Cause(ctx), a.saveUnfinished(ctx))
	case result.Ending == agent.Faulted:
		trace.Event(ctx, trace.Error, trace.Attrs{Task: a.task.ID, Error: result.Fault.Message})
		if err := errors.Join(a.lease.Pause(ctx, adapter.Name(), *result.Fault), a.saveUnfinished(ctx)); err != nil {
			return err
		}
		// The task will go on, so an exam that is half paid for is worth finishing.
		if _, err := a.awaitExam(ctx); err != nil {
			return err
		}
		return stopf(task.Pending, "%s", result.Fault.Message)
	case said.Claim == agent.Blocked:
		if err := a.giveUp(ctx, said.Reason); err != nil {
			return err
		}
		return stopf(task.Blocked, "%s", said.Reason)
	}
	return nil
}

// giveUp keeps the work so far as the draft, and records that the agent cannot do the task.
func (a *Attempt) giveUp(ctx context.Context, reason string) error {
	verdict := task.Verdict{Outcome: task.GaveUp, Detail: reason}
	return errors.Join(a.saveUnfinished(ctx), a.lease.Conclude(ctx, verdict))
}

func (a *Attempt) request(ctx context.Context, adapter agent.Adapter) (agent.Request, error) {
	left, err := a.lease.Allowance(ctx)
	if err != nil {
		return agent.Request{}, err
	}
	if err := outOfBudget(left); err != nil {
		return agent.Request{}, err
	}
	budget := left.Share
	if a.examination.underWay() {
		budget = budget.Part(1 - examShare)
	}
	req := launch.Request(adapter, a.checkout, a.runner.config.Work, budget)
	req.Env = append(req.Env, "DOJO_TASK="+a.task.ID, "DOJO_ACTOR="+a.task.Actor)
	req.Previous = a.last
	return req, a.brief.Write(&req)
}

// offerTools adds dojo's tools to a request. An agent can work without them.
func (a *Attempt) offerTools(ctx context.Context, req *agent.Request) (stop func()) {
	if a.runner.tools == nil {
		return func() {}
	}
	tools, stop, err := a.runner.tools(ctx, a.task.ID, a.checkout.SocketDir())
	if err != nil {
		a.report(Warning, "the agent goes without dojo's tools: %v", err)
		return func() {}
	}
	req.Tools = &tools
	req.Env = append(req.Env, agent.SocketVariable+"="+tools.Socket)
	return stop
}

// outOfBudget returns a [Stop] if nothing is left to spend.
func outOfBudget(left task.Allowance) error {
	switch {
	case left.BudgetSpent:
		return stopf(task.Failed, "its budget is spent (work.budget_usd_per_task or work.tokens_per_task)")
	case left.ShareSpent:
		return stopf(task.Pending, "it stopped at the budget of the run or the day, and goes on from there")
	}
	return nil
}

// supervise runs the agent, recording what it says and spends and watching the user's side of the clone.
func (a *Attempt) supervise(ctx context.Context, adapter agent.Adapter, req agent.Request, number int) (agent.Result, error) {
	recorder, err := a.lease.Record(ctx, number, req.Dir)
	if err != nil {
		return agent.Result{}, err
	}
	before, err := a.runner.workspaces.Survey(ctx)
	if err != nil {
		return agent.Result{}, err
	}
	finishing := context.WithoutCancel(ctx)
	var recordErr error
	req.OnTurn = func(turn agent.Turn) {
		if turn.Kind != agent.ToolResult {
			a.report(Step, "%s", task.Gist(turn))
		}
		if recordErr == nil {
			recordErr = recorder.Add(finishing, turn)
		}
	}
	span := trace.Attrs{Task: a.task.ID, Model: adapter.Name()}
	traced, end := trace.Start(ctx, trace.ToolInvocation, &span)
	result, err := agent.Run(traced, adapter, req)
	span.Tokens = result.Tokens
	span.CostUSD = result.CostUSD
	span.Summary = string(result.Ending)
	end()
	if err != nil {
		return result, err
	}
	if err := errors.Join(recorder.Charge(ctx, result.CostUSD, result.Tokens), recordErr); err != nil {
		return result, err
	}
	for _, refusal := range result.Refusals {
		a.warn(refusal)
	}
	if req.Policy != nil && !a.checkout.Exposes() {
		// A confined agent cannot have changed the user's clone, so any change there is the user's own.
		return result, nil
	}
	return result, a.warnOfOutsideChanges(finishing, before)
}

// warnOfOutsideChanges names what has changed on the user's side of the clone since a survey.
func (a *Attempt) warnOfOutsideChanges(ctx context.Context, before workspace.Survey) error {
	const mostNamed = 10
	after, err := a.runner.workspaces.Survey(ctx)
	if err != nil {
		return err
	}
	changed := before.Changed(after)
	if len(changed) == 0 {
		return nil
	}
	if len(changed) > mostNamed {
		changed = append(changed[:mostNamed], fmt.Sprintf("and %d more", len(changed)-mostNamed))
	}
	a.warn("changed outside the checkout while the agent ran; if that was not you, it was an agent: " + strings.Join(changed, ", "))
	return nil
}

// warn tells the person of something once, and keeps it for the receipt.
func (a *Attempt) warn(warning string) {
	if !slices.Contains(a.task.Account.Warnings, warning) {
		a.task.Account.Warnings = append(a.task.Account.Warnings, warning)
		a.report(Warning, "%s", warning)
	}
}
