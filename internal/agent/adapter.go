package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/dojo/dojo/internal/sys/proc"
)

// An Adapter knows one CLI: its flags, and what its output means. [Run] does the rest.
type Adapter interface {
	Name() string
	// ReportsCost says whether a run that ends by itself has a [Result.CostUSD].
	ReportsCost() bool
	// Probe finds out whether the CLI can run in env, without a model request.
	Probe(ctx context.Context, env []string) Provider
	// Needs says what the CLI needs in a sandbox, given the user's whole environment.
	Needs(env []string) Needs
	// Launch prepares one run, whose output is to be reported to rec.
	// req.Previous is set only if it has a session to resume.
	Launch(ctx context.Context, req Request, rec *Record) (Launch, error)
}

// A Launch says how to start a CLI and how to read it. Its functions are called one at a time.
type Launch struct {
	Args, Env []string
	// Stdin is the whole input or, for a CLI that takes answers as it goes, an [Input].
	Stdin io.Reader
	// Hide lists paths in the checkout that the CLI must not read. It takes a sandbox that can mount.
	Hide []string

	// CountsLate says that the CLI reports tokens only at the end, so that until
	// then they are estimated from the length of the conversation.
	CountsLate bool

	// Stdout and Stderr get one or more whole lines. Stderr may be nil.
	Stdout, Stderr func(lines []byte)
	// Exit, if set, is called last.
	Exit func(code int)

	// Program is set for an agent that the settings define. If that cannot be run, or
	// ends as one of the next two fields says, the run has a [Startup] fault.
	Program *Program
	// Handshake says that the program has not started until the adapter calls [Record.Ready].
	Handshake bool
	// NeverBegan, if set, is asked after a crash whether the program did no work at all.
	NeverBegan func(exitCode int) bool
}

// Events returns a [Launch.Stdout] for a CLI that prints a JSON object per line.
// It skips other lines, and leaves empty a field whose type is not as expected.
func Events[E any](handle func(E)) func(lines []byte) {
	return func(lines []byte) {
		for line := range bytes.Lines(lines) {
			var event E
			err := json.Unmarshal(line, &event)
			if _, partial := errors.AsType[*json.UnmarshalTypeError](err); err == nil || partial {
				handle(event)
			}
		}
	}
}

// ToolText returns the [Turn.Text] of a tool use with this JSON input.
func ToolText(input json.RawMessage) string {
	var known struct {
		Command string
		File    string `json:"file_path"`
	}
	_ = json.Unmarshal(input, &known) // Input of any other shape is shown as it is.
	return cmp.Or(known.Command, known.File, string(input))
}

// Ask runs a CLI for a quick answer about itself. It does so away from any
// repository, whose settings the CLI might read.
func Ask(ctx context.Context, env []string, args ...string) (stdout, stderr []byte, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var out, errs bytes.Buffer
	code, err := proc.Run(ctx, proc.Command{Args: args, Dir: "/", Env: env, Stdout: &out, Stderr: &errs})
	return out.Bytes(), errs.Bytes(), err == nil && code == 0
}

// FirstSet returns the first of the names that has a value in env, or "".
func FirstSet(env []string, names ...string) string {
	for _, name := range names {
		if proc.Getenv(env, name) != "" {
			return name
		}
	}
	return ""
}
