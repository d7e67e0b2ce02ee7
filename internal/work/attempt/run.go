package attempt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/trace"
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
	a.last = &result

	reason, blocked := agent.Blocked(result.Final)
	switch {
	case result.Ending == agent.Interrupted:
		return errors.Join(context.Cause(ctx), a.shelve(ctx))
	case result.Ending == agent.Faulted:
		trace.Event(ctx, trace.Error, trace.Attrs{Task: a.task.ID, Error: result.Fault.Message})
		if err := errors.Join(a.lease.Pause(ctx, *result.Fault), a.shelve(ctx)); err != nil {
			return err
		}
		return stopf(task.Pending, "%s", result.Fault.Message)
	case blocked:
		if err := a.giveUp(ctx, reason); err != nil {
			return err
		}
		return stopf(task.Blocked, "%s", reason)
	}
	return nil
}

// giveUp keeps the work so far as the draft, and records that the agent cannot do the task.
func (a *Attempt) giveUp(ctx context.Context, reason string) error {
	verdict := task.Verdict{Outcome: task.GaveUp, Detail: reason}
	return errors.Join(a.shelve(ctx), a.lease.Conclude(ctx, verdict))
}

func (a *Attempt) request(ctx context.Context, adapter agent.Adapter) (agent.Request, error) {
	limits := a.runner.config.Work
	left, err := a.lease.Allowance(ctx)
	if err != nil {
		return agent.Request{}, err
	}
	if err := outOfBudget(left); err != nil {
		return agent.Request{}, err
	}
	req := agent.Request{
		Dir: a.checkout.Path, Scratch: a.checkout.Scratch, Mark: a.checkout.Mark, Env: a.env(),
		Previous: a.last, Web: limits.Web, Confine: limits.Confine, Writable: a.checkout.Writable(),
		Timeout: limits.Timeout.Duration, IdleTimeout: limits.IdleTimeout.Duration,
	}
	if adapter.ReportsCost() {
		req.BudgetUSD = left.Share.USD
	} else {
		req.BudgetTokens = left.Share.Tokens
	}
	return req, a.brief.Write(&req)
}

// offerTools adds dojo's tools to a request. An agent can work without them.
func (a *Attempt) offerTools(ctx context.Context, req *agent.Request) (stop func()) {
	if a.runner.tools == nil {
		return func() {}
	}
	tools, stop, err := a.runner.tools(ctx, a.task.ID)
	if err != nil {
		a.report(Warning, "the agent goes without dojo's tools: %v", err)
		return func() {}
	}
	req.Tools = &tools
	req.Env = append(req.Env, agent.SocketVariable+"="+tools.Socket)
	return stop
}

func outOfBudget(left task.Allowance) error {
	switch {
	case left.BudgetSpent:
		return stopf(task.Failed, "its budget is spent (work.budget_usd_per_task or work.tokens_per_task)")
	case left.ShareSpent:
		return stopf(task.Pending, "it stopped at the budget of the run or the day, and goes on from there")
	}
	return nil
}

// env names the task and the actor, and keeps the repository's hooks from firing when the agent uses git.
func (a *Attempt) env() []string {
	env := a.checkout.Env()
	n, _ := strconv.Atoi(proc.Getenv(env, "GIT_CONFIG_COUNT")) // 0 when it is not set
	return append(proc.Without(env, "GIT_CONFIG_COUNT", "DOJO_TASK", "DOJO_ACTOR", "DOJO_TRUST", agent.SocketVariable),
		"DOJO_TASK="+a.task.ID, "DOJO_ACTOR="+a.task.Actor,
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", n+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=core.hooksPath", n), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, os.DevNull))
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
	masker := a.checkout.Masker()
	req.OnTurn = func(turn agent.Turn) {
		turn.Text = masker.Mask(turn.Text)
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
	result.Final, result.Detail = masker.Mask(result.Final), masker.Mask(result.Detail)
	if err := errors.Join(a.lease.Charge(ctx, number, result.CostUSD, result.Tokens), recordErr); err != nil {
		return result, err
	}
	if result.Confined && !a.checkout.Exposes() {
		// A confined agent cannot have changed the user's clone, so any change there is the user's own.
		return result, nil
	}
	after, err := a.runner.workspaces.Survey(finishing)
	if changed := before.Changed(after); err == nil && len(changed) > 0 {
		const most = 10
		if len(changed) > most {
			changed = append(changed[:most], fmt.Sprintf("and %d more", len(changed)-most))
		}
		warning := "changed outside the checkout while the agent ran; if that was not you, it was an agent: " +
			strings.Join(changed, ", ")
		if !slices.Contains(a.warnings, warning) {
			a.warnings = append(a.warnings, warning)
			a.report(Warning, "%s", warning)
		}
	}
	return result, err
}

// shelve keeps unfinished work for the next lease, even if ctx has ended.
func (a *Attempt) shelve(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	tree, err := a.checkout.Snapshot(ctx)
	if err != nil {
		return err
	}
	_, err = a.commit(ctx, tree, false)
	return err
}
