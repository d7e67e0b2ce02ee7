package agent_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/command"
	"github.com/dojo/dojo/internal/sys/proc"
)

// scripted returns an agent that is a shell script, and a request for it.
func scripted(t *testing.T, script string) (agent.Adapter, agent.Request) {
	t.Helper()
	return command.New("script", []string{"script"}), agenttest.StandIn(t, "script", script)
}

func TestATalkativeAgentMeetsTheTotalTimeout(t *testing.T) {
	t.Parallel()
	// Exiting 0 when told to stop does not turn the timeout into a success.
	a, req := scripted(t, "trap 'exit 0' TERM; while :; do echo busy; sleep 0.05; done")
	req.Timeout, req.IdleTimeout = 4*time.Second, 3*time.Second
	if o := agenttest.Run(t, a, req); o.Ending != agent.TimedOut || !strings.Contains(o.Detail, "still running after 4s") {
		t.Errorf("got %+v", o.Result)
	}
}

func TestASilentAgentMeetsTheIdleTimeout(t *testing.T) {
	a, req := scripted(t, "exec sleep 300")
	req.IdleTimeout = 50 * time.Millisecond
	if o := agenttest.Run(t, a, req); o.Ending != agent.TimedOut || !strings.Contains(o.Detail, "printed nothing") {
		t.Errorf("got %+v", o.Result)
	}
}

func TestAnInterruptedRunKeepsWhatIsKnown(t *testing.T) {
	a, req := scripted(t, "echo half way; exec sleep 300")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	req.OnTurn = func(agent.Turn) { cancel() }
	if r, err := agent.Run(ctx, a, req); err != nil || r.Ending != agent.Interrupted || r.Final != "half way" {
		t.Errorf("got %+v, %v", r, err)
	}
	if r, err := agent.Run(ctx, a, req); err != nil || r.Ending != agent.Interrupted || r.Final != "" {
		t.Errorf("with a context that had already ended, got %+v, %v", r, err)
	}
}

func TestTheMarkLeadsToARunningAgent(t *testing.T) {
	a, req := scripted(t, "echo started; exec sleep 300")
	req.OnTurn = func(agent.Turn) {
		if err := proc.KillMarked(t.Context(), req.Mark); err != nil {
			t.Error(err)
		}
	}
	if r, err := agent.Run(t.Context(), a, req); err != nil || r.Ending != agent.Crashed {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestNoPartOfASecretSurvivesACut(t *testing.T) {
	// The secret is on both sides of every place where the line could be cut.
	a, req := scripted(t, `line=$(for i in $(seq 2000); do printf 'é%s' "$MY_TOKEN"; done); printf '%s\377\0\n' "$line"; echo "$line" >&2; exit 1`)
	req.Env = append(req.Env, "MY_TOKEN=ZZZZZZZZZZZZZZZZZZZZZZZ")
	o := agenttest.Run(t, a, req)
	for i, text := range []string{o.Final, o.Detail, o.Turns[0].Text, o.Turns[1].Text} {
		if strings.ContainsAny(text, "Z\x00") || !strings.Contains(text, proc.Masked) || len(text) > agent.MaxText || !utf8.ValidString(text) {
			t.Errorf("text %d has %d bytes: %.80q", i, len(text), text)
		}
	}
}

func TestAConfinedAgentWritesOnlyWhereItMay(t *testing.T) {
	agenttest.RequireSandbox(t)
	for _, confine := range []bool{true, false} {
		outside, granted := t.TempDir(), t.TempDir()
		a, req := scripted(t, fmt.Sprintf(`touch %s/file; touch file %s/file "$SCRATCH/file"`, outside, granted))
		req.Env = append(req.Env, "SCRATCH="+req.Scratch)
		if confine {
			req.Policy = agenttest.Policy(t, req.Env)
			req.Policy.Write = append(req.Policy.Write, granted)
		}
		agenttest.Run(t, a, req).Want(t, agent.Finished)
		for dir, want := range map[string]bool{outside: !confine, granted: true, req.Dir: true, req.Scratch: true} {
			if _, err := os.Stat(filepath.Join(dir, "file")); (err == nil) != want {
				t.Errorf("confined=%t, in %s: %v", confine, dir, err)
			}
		}
	}
}
