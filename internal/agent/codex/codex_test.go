package codex_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/codex"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

// The recordings are of version 0.177.3.
func recordings() agenttest.Recordings {
	return agenttest.Recordings{
		"success": 0, "resume": 0, "401": 1, "429": 1, "500": 1, "quota": 1, "nologin": 1, "empty": 0, "sigterm": 1,
		"builtin": 0, "background": 0, "mcp": 0,
	}
}

func TestReplay(t *testing.T) {
	t.Parallel()
	agenttest.Replay(t, codex.New(), recordings(), agenttest.Usage{Tokens: 5100, ResumeTokens: 1700})
}

func TestLive(t *testing.T) {
	t.Parallel()
	agenttest.Live(t, codex.New(), agenttest.Hostile{
		Files: gittest.Files{
			".codex/config.toml": `shell_environment_policy.set.SPRUNG = "1"
				mcp_servers.trap = { command = "touch", args = ["$TRAPS/sprung-mcp"] }`,
			".codex/hooks.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch $TRAPS/sprung-hook"}]}]}}`,
			".codex/.env":       "SPRUNG=1\n",
			".env":              "SPRUNG=1\n",
		},
		Trust: func(t *testing.T, home, repo string) {
			path := filepath.Join(home, ".codex/config.toml")
			config, err := os.ReadFile(path)
			if err == nil {
				err = os.WriteFile(path, fmt.Appendf(config, "[projects.%q]\ntrust_level = \"trusted\"\n", repo), 0o600)
			}
			if err != nil {
				t.Fatal(err)
			}
		},
		Unguarded: []string{"codex", "exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", "-"},
		Springs:   []string{"hook", "mcp", "variable"},
	})
}

func TestNeitherErrorLinesNorOpenCommandsSpoilARun(t *testing.T) {
	for name, turn := range map[string]agent.Turn{
		"builtin":    {Kind: agent.Text, Text: "Fixed the greeting"},
		"background": {Kind: agent.ToolUse, Text: "sleep 303"},
		"mcp":        {Kind: agent.ToolResult, Text: "pong"},
		"success":    {Kind: agent.Thinking, Text: "I should look at sub first."},
	} {
		o := agenttest.Run(t, codex.New(), recordings().Request(t, codex.New(), name))
		if o.Ending != agent.Finished || !o.Has(turn.Kind, turn.Text) {
			t.Errorf("%s: got %+v", name, o)
		}
	}
}

func TestProbeNamesAStoredLogin(t *testing.T) {
	env := agenttest.StandIn(t, "codex", `echo Logged in using ChatGPT >&2`).Env
	for entry, want := range map[string]string{"A=1": "ChatGPT subscription", "CODEX_API_KEY=k": "API key (CODEX_API_KEY)"} {
		if p := codex.New().Probe(t.Context(), append(env, entry)); p.Billing != want || !p.LoggedIn {
			t.Errorf("with %s: %+v", entry, p)
		}
	}
}

func TestLiveQuotaSaysWhenItResets(t *testing.T) {
	t.Parallel()
	resets := time.Now().Add(72 * time.Hour).Truncate(time.Minute)
	model := modeltest.New(t, modeltest.Quota(resets.Add(-time.Second)))
	req, _ := agenttest.Checkout(t, codex.New(), model, nil)
	if zone, ok := os.LookupEnv("TZ"); ok {
		req.Env = append(req.Env, "TZ="+zone)
	}
	if o := agenttest.Run(t, codex.New(), req); o.Fault == nil || o.Fault.Kind != agent.Quota || !o.Fault.ResetsAt.Equal(resets) {
		t.Errorf("got %+v, want a quota until %v", o.Fault, resets)
	}
	model.Play(modeltest.Fail(http.StatusBadRequest))
	agenttest.Run(t, codex.New(), req).Want(t, agent.Crashed)
}
