package agent

import (
	"strings"
	"time"
)

// handshakeTimeout leaves time for a program that downloads itself first, as under npx.
const handshakeTimeout = 3 * time.Minute

// Ready reports that a CLI with a [Launch.Handshake] has got as far as its task.
func (r *Record) Ready() { r.ready = true }

// awaitReady stops a CLI whose handshake takes too long, until the function that it returns is called.
func (r *Record) awaitReady() (stop func() bool) {
	return time.AfterFunc(handshakeTimeout, func() {
		r.locked(func() {
			if r.launch.Handshake && !r.ready {
				r.stop(TimedOut, "the agent had not answered after %s", handshakeTimeout)
			}
		})
	}).Stop
}

// cannotRun ends a run whose program the system would not start.
func (r *Record) cannotRun(err error) {
	p := r.launch.Program
	cause, fix := p.whyNotRun(r.req.Dir, r.launch.Env, err)
	r.Fail(StartupFault(p.Agent, cause, fix))
}

// blameStartup turns the ending of a program that never got as far as its task into a fault.
func (r *Record) blameStartup(exitCode int) {
	l, ending, cause := r.launch, r.result.Ending, r.result.Detail
	switch {
	case l.Program == nil:
		return
	case l.Handshake && !r.ready && (ending == Crashed || ending == TimedOut):
		cause = "it opened no session: " + cause
	case l.NeverBegan != nil && ending == Crashed && l.NeverBegan(exitCode):
		// The detail of the crash is the cause.
	default:
		return
	}
	// Some programs give their reason on standard output.
	said := strings.TrimSpace(r.stderr)
	if said == "" {
		said = Tail(r.Final, stderrTail)
	}
	if !strings.Contains(cause, said) {
		cause += ": " + said
	}
	f := StartupFault(l.Program.Agent, cause, l.Program.settingsFix())
	f.Message = r.clean(f.Message)
	r.result.Ending, r.result.Detail, r.result.Fault = Faulted, f.Message, &f
}
