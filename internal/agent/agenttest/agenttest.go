// Package agenttest is the conformance suite that the adapter of every agent CLI
// passes: [Replay] on recorded output, and [Live] on the real CLI.
package agenttest

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/modeltest"
)

// An Outcome is a run's result with the turns that it streamed.
type Outcome struct {
	agent.Result
	Turns []agent.Turn
}

// Run runs an agent, and ends the test if it cannot start.
func Run(t *testing.T, a agent.Adapter, req agent.Request) Outcome {
	t.Helper()
	var o Outcome
	req.OnTurn = func(turn agent.Turn) { o.Turns = append(o.Turns, turn) }
	var err error
	if o.Result, err = agent.Run(t.Context(), a, req); err != nil {
		t.Fatal(err)
	}
	return o
}

// Has reports whether a turn of that kind contains text.
func (o Outcome) Has(kind agent.TurnKind, text string) bool {
	for _, turn := range o.Turns {
		if turn.Kind == kind && strings.Contains(turn.Text, text) {
			return true
		}
	}
	return false
}

// Want ends the test unless the run ended that way.
func (o Outcome) Want(t *testing.T, ending agent.Ending) {
	t.Helper()
	if o.Ending != ending {
		t.Fatalf("the run is %q, want %q: %s\nturns: %.200q", o.Ending, ending, o.Detail, o.texts())
	}
}

// WantFault fails the test unless the run ended on a fault of that kind, whose message has each of the phrases.
func (o Outcome) WantFault(t *testing.T, kind agent.FaultKind, phrases ...string) {
	t.Helper()
	o.Want(t, agent.Faulted)
	lacks := func(phrase string) bool { return !strings.Contains(o.Fault.Message, phrase) }
	if o.Fault.Kind != kind || slices.ContainsFunc(phrases, lacks) {
		t.Errorf("got %+v, want a %s fault that says %q", *o.Fault, kind, phrases)
	}
}

func (o Outcome) texts() (texts []string) {
	for _, turn := range o.Turns {
		texts = append(texts, turn.Text)
	}
	return texts
}

// StandIn returns a request in whose environment the named program is a shell script.
func StandIn(t *testing.T, program, script string) agent.Request {
	t.Helper()
	bin := t.TempDir()
	put(t, filepath.Join(bin, program), "#!/bin/sh\n"+script)
	return request(t, t.TempDir(), []string{"HOME=" + t.TempDir(), "PATH=" + bin + ":" + modeltest.Path(t)})
}

func request(t *testing.T, dir string, env []string) agent.Request {
	t.Helper()
	return agent.Request{
		Dir: dir, Scratch: t.TempDir(), Env: env, Mark: dir, Timeout: 3 * time.Minute,
		System: "Follow the house rules.", Prompt: "Fix the greeting.",
	}
}

// put writes an executable file. It holds off every fork meanwhile, since a child
// that inherits the open file would make running it fail with ETXTBSY.
func put(t *testing.T, path, content string) {
	t.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		t.Fatal(err)
	}
}
