package agent

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/sys/proc"
)

const (
	// MaxText is the most bytes kept of a turn, a final message or a detail.
	// Longer text loses its middle.
	MaxText = 8 << 10
	// afterResult is how long a CLI may live on after its final event.
	afterResult = 5 * time.Second
	// bytesPerToken is the usual rule of thumb for English and code.
	bytesPerToken = 4
	// USDPerToken is the price, set high, of the tokens of a run that has not said what it cost.
	USDPerToken = 25.0 / 1e6
)

// A Record gathers what an adapter learns from a CLI's output.
type Record struct {
	// Session names the conversation, Final is the agent's last message so far,
	// and Cwd is where its shell stands.
	Session, Final, Cwd string

	req    Request
	launch Launch
	// masker knows the request's secrets, and savedMasker those among [Needs.Saved].
	masker, savedMasker proc.Masker
	cancel              context.CancelFunc
	// previous holds the totals that a resumed conversation starts from.
	previous Result

	// mu is held whenever an adapter's function or a timer runs.
	mu     sync.Mutex
	result Result
	turns  int
	stderr string
	// recent is the end of what the agent and its tools have said.
	recent string
	// estimating holds while result.Tokens is a guess.
	estimating bool
	// ready says that the handshake is over.
	ready bool
	// stopped fixes the ending: what a CLI prints as it dies changes nothing.
	stopped bool
	// linger stops a CLI that lives on after its final event.
	linger *time.Timer
}

// newRecord returns the record of a run that cancel stops.
func newRecord(req Request, needs Needs, cancel context.CancelFunc) *Record {
	r := &Record{Cwd: req.Dir, req: req, masker: req.Secrets, savedMasker: proc.NewMasker(needs.Saved), cancel: cancel}
	if r.masker.Empty() {
		r.masker = proc.NewMasker(req.Env)
	}
	if p := req.Previous; p != nil {
		r.previous, r.Session = *p, p.Session
		r.result.SessionUSD, r.result.SessionTokens = p.SessionUSD, p.SessionTokens
	}
	return r
}

// Add reports a turn. The tool is empty for thinking and text.
func (r *Record) Add(kind TurnKind, tool, text string) {
	if tool == "" && kind != ToolResult && strings.TrimSpace(text) == "" {
		return
	}
	r.turns++
	r.recent = Tail(r.recent+"\n"+text[max(0, len(text)-MaxText):], 8*MaxText)
	if r.estimating {
		// A CLI shows its model only part of a long output.
		r.result.Tokens += int64(min(len(text), 4*MaxText) / bytesPerToken)
	}
	if r.req.OnTurn != nil {
		r.req.OnTurn(Turn{Kind: kind, Text: r.clean(text), Tool: r.clean(tool), Cwd: r.Cwd, Tokens: r.result.Tokens})
	}
}

// Tokens reports what this run has used so far.
func (r *Record) Tokens(n int64) { r.result.Tokens, r.estimating = n, false }

// TokensAtLeast is [Record.Tokens] for a count that may leave out some of the run. A higher estimate stands.
func (r *Record) TokensAtLeast(n int64) { r.Tokens(max(n, r.result.Tokens)) }

// SessionTokens reports what the conversation has used, earlier runs included.
func (r *Record) SessionTokens(total int64) {
	r.result.SessionTokens = total
	r.Tokens(growth(r.previous.SessionTokens, total))
}

// SessionCost reports what the conversation has cost, earlier runs included.
func (r *Record) SessionCost(total float64) {
	r.result.SessionUSD = total
	r.result.CostUSD = new(growth(r.previous.SessionUSD, total))
}

// growth returns the growth of a total. One that shrank has started again from zero.
func growth[N int64 | float64](before, now N) N {
	if now < before {
		return now
	}
	return now - before
}

// End reports the CLI's final event. A later call corrects an earlier one.
func (r *Record) End(ending Ending, detail string) { r.end(ending, detail, nil) }

// Done reports a final event that claims success. If the model has said nothing, the run counts as a crash.
func (r *Record) Done(detail string) {
	if strings.TrimSpace(r.Final) == "" {
		r.End(Crashed, "the agent ended without a reply")
		return
	}
	r.End(Finished, detail)
}

// Fail reports a fault of the provider, and stops a CLI that would go on retrying.
func (r *Record) Fail(f Fault) {
	f.Message = r.clean(f.Message)
	r.end(Faulted, f.Message, &f)
	r.halt()
}

func (r *Record) end(ending Ending, detail string, f *Fault) {
	if r.stopped {
		return
	}
	r.result.Ending, r.result.Detail, r.result.Fault = ending, detail, f
	if r.linger == nil {
		r.linger = time.AfterFunc(afterResult, func() { r.locked(r.halt) })
	}
}

// stop ends the run at a limit. A final event that came first still stands.
func (r *Record) stop(ending Ending, format string, args ...any) {
	if r.result.Ending == "" {
		r.end(ending, fmt.Sprintf(format, args...), nil)
		r.halt()
	}
}

// halt kills the CLI, and keeps the ending that it has.
func (r *Record) halt() {
	r.stopped = true
	r.cancel()
}

func (r *Record) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// clean makes text fit to store. It masks before it cuts, since half a secret cannot be recognised.
func (r *Record) clean(text string) string {
	text = r.savedMasker.Mask(r.masker.Mask(text))
	if len(text) > MaxText {
		note := fmt.Sprintf("\n[cut from %d bytes]\n", len(text))
		half := (MaxText - len(note)) / 2
		text = text[:half] + note + text[len(text)-half:]
	}
	// PostgreSQL stores neither invalid UTF-8 nor NUL.
	return strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\x00", "")
}

// Tail returns the end of text, at most size bytes and from the start of a line
// if it has more than one. A last line that is longer is kept whole, so that it
// can still be masked.
func Tail(text string, size int) string {
	for len(text) > size {
		_, rest, _ := strings.Cut(text, "\n")
		if strings.TrimSpace(rest) == "" {
			break
		}
		text = rest
	}
	return text
}
