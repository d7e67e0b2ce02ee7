package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// stderrTail is how much of a CLI's standard error goes into the detail of a crash.
const stderrTail = 1 << 10

// Run runs an agent within the request's limits, and returns when all its
// processes are gone. The error means that a known CLI could not start at all; every
// other outcome, the end of ctx included, is a [Result].
func Run(ctx context.Context, a Adapter, req Request) (Result, error) {
	start := time.Now()
	if req.Previous != nil && req.Previous.Session == "" {
		req.Previous = nil
	}
	first, turns, err := runOnce(ctx, a, req, start)
	failedToResume := req.Previous != nil && first.Ending == Crashed && turns == 0
	if err != nil || !failedToResume {
		return first, err
	}
	// The CLI has lost the conversation, or the model can no longer take it.
	req.Previous = nil
	fresh, _, err := runOnce(ctx, a, req, start)
	fresh.Tokens += first.Tokens
	if fresh.CostUSD != nil && first.CostUSD != nil {
		*fresh.CostUSD += *first.CostUSD
	}
	return fresh, err
}

func runOnce(ctx context.Context, a Adapter, req Request, start time.Time) (_ Result, turns int, _ error) {
	running, cancel := context.WithCancel(ctx)
	defer cancel()
	needs := a.Needs(slices.Concat(req.UserEnv, req.Env))
	req = req.withNeeds(needs)
	rec := newRecord(req, needs, cancel)
	code := 0
	err := os.MkdirAll(req.Scratch, 0o700)
	if err == nil {
		code, err = rec.supervise(running, a, start)
	}

	rec.mu.Lock()
	defer rec.mu.Unlock()
	switch {
	case err != nil && ctx.Err() != nil:
		rec.end(Interrupted, "the run was interrupted", nil)
	case err != nil && !rec.stopped && rec.launch.Program != nil:
		rec.cannotRun(err)
	case errors.Is(err, exec.ErrNotFound):
		return Result{}, 0, fault.Outside("agent", "%w; %s", err, a.Probe(ctx, req.Env).Fix)
	case rec.stopped:
		// A limit or a fault has given the ending.
	case err != nil:
		return Result{}, 0, fault.Outside("agent", "cannot start the agent %s: %w", a.Name(), err)
	case code != 0 && (rec.result.Ending == "" || rec.result.Ending == Finished):
		rec.crash(fmt.Sprintf("%s exited with status %d", a.Name(), code))
	case rec.result.Ending == "":
		rec.crash(a.Name() + " exited without a final event")
	}
	rec.blameStartup(code)
	rec.linger.Stop()
	return rec.finalResult(a), rec.turns, nil
}

// finalResult returns the result of a run that has its ending, with what the sandbox refused.
func (r *Record) finalResult(a Adapter) Result {
	result := r.result
	result.Session, result.whole = r.Session, r.Final
	result.Final, result.Detail = r.clean(r.Final), r.clean(result.Detail)
	result.Refusals = r.refusals(a)
	failed := result.Ending != Finished && result.Ending != Interrupted
	if failed && len(result.Refusals) > 0 {
		result.Detail += "; " + result.Refusals[0]
		if result.Fault != nil {
			result.Fault.Message = result.Detail
		}
	}
	return result
}

func (r *Record) crash(detail string) {
	if said := strings.TrimSpace(r.stderr); said != "" {
		detail += ": " + said
	}
	r.End(Crashed, detail)
}

// supervise starts the CLI and feeds its output to the adapter until it is gone.
func (r *Record) supervise(ctx context.Context, a Adapter, start time.Time) (exitCode int, _ error) {
	l, err := a.Launch(ctx, r.req, r)
	if err != nil {
		return 0, err
	}
	r.launch, r.estimating = l, l.CountsLate
	if input, ok := l.Stdin.(*Input); ok {
		defer r.locked(input.End)
	}
	if p := r.req.Policy; p != nil && p.Mechanism == sandbox.Namespaces {
		p.Closed = slices.Concat(p.Closed, l.Hide)
	}

	const never = time.Duration(math.MaxInt64)
	total := time.AfterFunc(cmp.Or(r.req.Timeout, never)-time.Since(start), func() {
		r.locked(func() { r.stop(TimedOut, "the agent was still running after %s", r.req.Timeout) })
	})
	defer total.Stop()
	idleTimeout := cmp.Or(r.req.IdleTimeout, never)
	idle := time.AfterFunc(idleTimeout, func() {
		r.locked(func() { r.stop(TimedOut, "the agent printed nothing for %s", r.req.IdleTimeout) })
	})
	defer idle.Stop()
	stopWaiting := r.awaitReady()
	defer stopWaiting()
	active := func() { idle.Reset(idleTimeout) }

	stdout := r.reader(active, l.Stdout)
	stderr := r.reader(active, func(lines []byte) {
		r.stderr = Tail(r.stderr+string(lines), stderrTail)
		if l.Stderr != nil {
			l.Stderr(lines)
		}
	})
	code, err := proc.Run(ctx, proc.Command{
		Args: l.Args, Dir: r.req.Dir, Env: l.Env, Mark: r.req.Mark, Policy: r.req.Policy,
		Stdin: l.Stdin, Stdout: stdout, Stderr: stderr,
	})
	stdout.flush()
	stderr.flush()
	if l.Exit != nil {
		r.locked(func() { l.Exit(code) })
	}
	return code, err
}

// reader returns the writer for one of the CLI's streams.
func (r *Record) reader(active func(), read func(lines []byte)) *lineWriter {
	return &lineWriter{
		active: active,
		emit: func(lines []byte) {
			r.locked(func() {
				read(lines)
				r.checkBudget()
			})
		},
		dropped: func(size int) {
			r.locked(func() { r.Add(Text, "", fmt.Sprintf("[a line of %d bytes is left out]", size)) })
		},
	}
}

// checkBudget stops a run that has spent its tokens or, while they are only estimated, their worth in dollars.
func (r *Record) checkBudget() {
	used := r.result.Tokens
	if budget := r.req.BudgetTokens; budget > 0 && used > budget {
		r.stop(OverBudget, "the agent used more than its %d tokens", budget)
	}
	if budget := r.req.BudgetUSD; budget > 0 && r.estimating && float64(used)*USDPerToken > budget {
		r.stop(OverBudget, "the agent used more than its $%.2f, by dojo's estimate", budget)
	}
}

// refusals says what the sandbox kept from the run. A CLI calls on hosts of its own that
// it can do without, so after a run that finished, only those that its output names count.
func (r *Record) refusals(a Adapter) (found []string) {
	if r.req.Policy == nil {
		return nil
	}
	policy, seen := *r.req.Policy, r.recent+"\n"+r.stderr
	if r.result.Ending == Finished {
		policy.Traffic = policy.Traffic.Named(seen)
	}
	for _, refusal := range policy.Refusals(seen, "agents."+a.Name()) {
		found = append(found, r.clean(refusal))
	}
	return found
}
