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
)

// stderrTail is how much of a CLI's standard error goes into the detail of a crash.
const stderrTail = 1 << 10

// Run runs an agent within the request's limits, and returns when all its
// processes are gone. The error means that it could not start at all; every
// other outcome, the end of ctx included, is a [Result].
func Run(ctx context.Context, a Adapter, req Request) (Result, error) {
	start := time.Now()
	if req.Previous != nil && req.Previous.Session == "" {
		req.Previous = nil
	}
	first, turns, err := runOnce(ctx, a, req, start)
	if err != nil || req.Previous == nil || first.Ending != Crashed || turns > 0 {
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
	rec := &Record{Cwd: req.Dir, req: req, masker: proc.NewMasker(req.Env), cancel: cancel}
	if p := req.Previous; p != nil {
		rec.previous, rec.Session = *p, p.Session
		rec.result.SessionUSD, rec.result.SessionTokens = p.SessionUSD, p.SessionTokens
	}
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
	case errors.Is(err, exec.ErrNotFound):
		return Result{}, 0, fault.Outside("agent", "%w; %s", err, a.Probe(ctx, req.Env).Fix)
	case rec.stopped:
	case err != nil:
		return Result{}, 0, fault.Outside("agent", "cannot start the agent %s: %w", a.Name(), err)
	case code != 0 && (rec.result.Ending == "" || rec.result.Ending == Finished):
		rec.crash(fmt.Sprintf("%s exited with status %d", a.Name(), code))
	case rec.result.Ending == "":
		rec.crash(a.Name() + " exited without a final event")
	}
	rec.linger.Stop()
	result := rec.result
	result.Session, result.Final, result.Detail = rec.Session, rec.clean(rec.Final), rec.clean(result.Detail)
	result.whole = rec.Final
	return result, rec.turns, nil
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
	r.estimating = l.CountsLate

	const never = time.Duration(math.MaxInt64)
	total := time.AfterFunc(cmp.Or(r.req.Timeout, never)-time.Since(start), func() {
		r.locked(func() { r.stop(TimedOut, "the agent was still running after %s", r.req.Timeout) })
	})
	defer total.Stop()
	patience := cmp.Or(r.req.IdleTimeout, never)
	idle := time.AfterFunc(patience, func() {
		r.locked(func() { r.stop(TimedOut, "the agent printed nothing for %s", r.req.IdleTimeout) })
	})
	defer idle.Stop()
	active := func() { idle.Reset(patience) }

	stdout := r.reader(active, l.Stdout)
	stderr := r.reader(active, func(lines []byte) {
		r.stderr = Tail(r.stderr+string(lines), stderrTail)
		if l.Stderr != nil {
			l.Stderr(lines)
		}
	})
	code, err := proc.Run(ctx, proc.Command{
		Args: l.Args, Dir: r.req.Dir, Env: l.Env, Mark: r.req.Mark, Writable: r.confine(l),
		Stdin: strings.NewReader(l.Stdin), Stdout: stdout, Stderr: stderr,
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
				if budget := r.req.BudgetTokens; budget > 0 && r.result.Tokens > budget {
					r.stop(OverBudget, "the agent used more than its %d tokens", budget)
				}
			})
		},
		dropped: func(size int) {
			r.locked(func() { r.Add(Text, "", fmt.Sprintf("[a line of %d bytes is left out]", size)) })
		},
	}
}

// confine notes what limits the run's writes, and returns its [proc.Command.Writable].
func (r *Record) confine(l Launch) []string {
	switch err := proc.CanConfine(); {
	case l.Sandbox != "":
		r.result.Confined, r.result.Confinement = true, l.Sandbox
	case !r.req.Confine:
		r.result.Confinement = "confinement is switched off"
	case err != nil:
		r.result.Confinement = err.Error()
	default:
		r.result.Confined, r.result.Confinement = true, "Landlock"
		return slices.Concat([]string{r.req.Dir, r.req.Scratch}, r.req.Writable, l.State)
	}
	return nil
}
