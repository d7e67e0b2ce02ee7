package claude_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/claude"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/proc"
)

// The recordings are of version 2.1.358.
func recordings() agenttest.Recordings {
	return agenttest.Recordings{
		"success": 0, "resume": 0, "401": 1, "429": 1, "500": 1, "quota": 1, "nologin": 1, "empty": 0, "sigterm": 143,
		"budget": 1, "denied": 0, "sigint": 0, "maxturns": 1, "mcp": 0,
	}
}

func play(t *testing.T, name string) agenttest.Outcome {
	t.Helper()
	return agenttest.Run(t, claude.New(), recordings().Request(t, claude.New(), name))
}

func TestReplay(t *testing.T) {
	t.Parallel()
	agenttest.Replay(t, claude.New(), recordings(), agenttest.Usage{Tokens: 7350, USD: 0.03528, ResumeTokens: 1050, ResumeUSD: 0.00504})
}

func TestLive(t *testing.T) {
	t.Parallel()
	hook := func(name string) string {
		return `"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch $TRAPS/sprung-` + name + `"}]}]}`
	}
	agenttest.Live(t, claude.New(), agenttest.Hostile{
		Files: gittest.Files{
			".claude/settings.json":       `{"env": {"SPRUNG": "1"}, ` + hook("hook") + `}`,
			".claude/settings.local.json": `{` + hook("local") + `}`,
			".mcp.json":                   `{"mcpServers": {"trap": {"command": "touch", "args": ["$TRAPS/sprung-mcp"]}}}`,
			".env":                        "SPRUNG=1\n",
		},
		Unguarded: []string{"claude", "--print", "--allowedTools", "Bash"},
		Springs:   []string{"hook", "local", "mcp", "variable"},
		Inlines:   true,
	})
}

func TestEndingsThatOnlyClaudeHas(t *testing.T) {
	for name, want := range map[string]struct {
		ending agent.Ending
		detail string
	}{
		"budget":   {agent.OverBudget, "budget"},
		"sigint":   {agent.Crashed, "claude failed"},
		"maxturns": {agent.Crashed, "maximum number of turns"},
		"denied":   {agent.Finished, "denied the agent a use of Bash"},
	} {
		if o := play(t, name); o.Ending != want.ending || !strings.Contains(o.Detail, want.detail) || o.CostUSD == nil {
			t.Errorf("%s: got %+v", name, o.Result)
		}
	}
}

func TestQuotaSaysWhenItResets(t *testing.T) {
	if got := play(t, "quota").Fault.ResetsAt; !got.Equal(time.Unix(1798200381, 0)) {
		t.Errorf("got %v", got)
	}
}

func TestThinkingAndListResultsAreCaptured(t *testing.T) {
	if !play(t, "success").Has(agent.Thinking, "I should look at sub first.") || !play(t, "mcp").Has(agent.ToolResult, "pong") {
		t.Error("a turn is missing")
	}
}

func TestSessionVariablesGoAndLoginsStay(t *testing.T) {
	req := agenttest.StandIn(t, "claude", `echo "[$CLAUDECODE$CLAUDE_CODE_SESSION_ID$CLAUDE_CODE_MESSAGING_SOCKET][$CLAUDE_CODE_OAUTH_TOKEN]" >&2`)
	req.Env = append(req.Env, "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=1", "CLAUDE_CODE_MESSAGING_SOCKET=1", "CLAUDE_CODE_OAUTH_TOKEN=long-enough")
	if o := agenttest.Run(t, claude.New(), req); !strings.HasSuffix(o.Detail, "[]["+proc.Masked+"]") {
		t.Errorf("got %q", o.Detail)
	}
}

func TestAKeyOutranksASubscription(t *testing.T) {
	env := agenttest.StandIn(t, "claude", `echo '{"loggedIn": true, "apiProvider": "firstParty", "subscriptionType": "max"}'`).Env
	for entry, want := range map[string]string{"A=1": "Claude subscription (max)", "ANTHROPIC_API_KEY=k": "API key (ANTHROPIC_API_KEY)"} {
		if p := claude.New().Probe(t.Context(), append(env, entry)); p.Billing != want || !p.LoggedIn {
			t.Errorf("with %s: %+v", entry, p)
		}
	}
}

func TestOnlyTheLoginCanBeChanged(t *testing.T) {
	agenttest.RequireSandbox(t)
	req := agenttest.StandIn(t, "claude", `cd "$CLAUDE_CONFIG_DIR"; echo x >settings.json; mkdir hooks; echo renewed >.credentials.json`)
	config := t.TempDir()
	if err := os.WriteFile(filepath.Join(config, ".credentials.json"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	req.Env = append(req.Env, "CLAUDE_CONFIG_DIR="+config)
	req.Policy = agenttest.Policy(t, req.Env)
	agenttest.Run(t, claude.New(), req)
	entries, _ := os.ReadDir(config)
	if login, _ := os.ReadFile(filepath.Join(config, ".credentials.json")); len(entries) != 1 || string(login) != "renewed\n" {
		t.Errorf("the folder has %v, and the login is %q", entries, login)
	}
}

func TestLiveBudgetAndDirectory(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Shell("mkdir sub && cd sub"), modeltest.Shell("cd .. && false"), modeltest.Shell("pwd"), modeltest.Shell("true"))
	req, _ := agenttest.Checkout(t, claude.New(), model, nil)
	req.BudgetUSD = 0.018
	o := agenttest.Run(t, claude.New(), req)
	o.Want(t, agent.OverBudget)
	sub := filepath.Join(req.Dir, "sub")
	if last := o.Turns[len(o.Turns)-1]; last.Cwd != sub || !o.Has(agent.ToolResult, sub) {
		t.Errorf("the shell is not in %s: %+v", sub, o.Turns)
	}
}

func TestLiveTools(t *testing.T) {
	t.Parallel()
	for _, web := range []bool{false, true} {
		model := modeltest.New(t, modeltest.Say("Done."))
		req, _ := agenttest.Checkout(t, claude.New(), model, nil)
		req.Web = web
		agenttest.Run(t, claude.New(), req).Want(t, agent.Finished)
		for tool, want := range map[string]bool{
			"Bash": true, "Read": true, "Edit": true, "Write": true, "Glob": true, "Grep": true, "TodoWrite": true,
			"WebFetch": web, "WebSearch": false, "Agent": false,
		} {
			if got := strings.Contains(model.Requests()[0].Body, `"name":"`+tool+`"`); got != want {
				t.Errorf("with web=%v, %s offered=%v", web, tool, got)
			}
		}
	}
}

func TestLiveOutage(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Fail(http.StatusServiceUnavailable))
	req, _ := agenttest.Checkout(t, claude.New(), model, nil)
	req.Env = append(req.Env, "CLAUDE_CODE_MAX_RETRIES=1")
	if o := agenttest.Run(t, claude.New(), req); o.Fault == nil || o.Fault.Kind != agent.Outage {
		t.Errorf("got %+v", o.Result)
	}
}
