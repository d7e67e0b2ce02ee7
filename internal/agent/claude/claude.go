// Package claude drives Claude Code.
package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
)

const (
	program  = "claude"
	loginFix = "run `claude auth login`, or set a valid ANTHROPIC_API_KEY"
)

type adapter struct{}

// New returns the adapter for Claude Code.
func New() agent.Adapter { return adapter{} }

func (adapter) Name() string      { return program }
func (adapter) ReportsCost() bool { return true }

func (adapter) Probe(ctx context.Context, env []string) agent.Provider {
	p := agent.Provider{Name: program}
	if _, err := proc.LookPath(program, env); err != nil {
		p.Fix = "install it with `npm install -g @anthropic-ai/claude-code`"
		return p
	}
	var status struct {
		LoggedIn                                    bool
		APIProvider, APIKeySource, SubscriptionType string
	}
	out, _, _ := agent.Ask(ctx, environment(env), program, "auth", "status")
	_ = json.Unmarshal(out, &status) // No answer reads as logged out.

	p.Found, p.LoggedIn = true, true
	switch key := cmp.Or(agent.FirstSet(env, "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"), status.APIKeySource); {
	case status.LoggedIn && status.APIProvider != "" && status.APIProvider != "firstParty":
		p.Billing = "your " + status.APIProvider + " account"
	case key != "" && key != "none":
		p.Billing = "API key (" + key + ")"
	case status.SubscriptionType != "":
		p.Billing = "Claude subscription (" + status.SubscriptionType + ")"
	case status.LoggedIn || proc.Getenv(env, "CLAUDE_CODE_OAUTH_TOKEN") != "":
		p.Billing = "Claude subscription"
	default:
		p.LoggedIn, p.Fix = false, loginFix
	}
	return p
}

func (adapter) Launch(_ context.Context, req agent.Request, rec *agent.Record) (agent.Launch, error) {
	tools, allowed := "Bash,Read,Edit,Write,Glob,Grep,TodoWrite", "Bash"
	if req.Web {
		tools, allowed = tools+",WebFetch", allowed+",WebFetch"
	}
	if req.Tools != nil {
		allowed += ",mcp__dojo"
	}
	system, err := req.Put("claude-system.md", []byte(req.System))
	if err != nil {
		return agent.Launch{}, err
	}
	// Claude Code starts a login shell, which may reset the PATH.
	path, err := syntax.Quote(proc.Getenv(req.Env, "PATH"), syntax.LangBash)
	if err != nil {
		return agent.Launch{}, err
	}
	profile, err := req.Put("claude-env.sh", []byte("export PATH="+path+"\n"))
	if err != nil {
		return agent.Launch{}, err
	}
	args := []string{
		program, "--print", "--output-format", "stream-json", "--verbose",
		"--permission-mode", "acceptEdits", "--tools", tools, "--allowedTools", allowed,
		// These two keep out the repository's hooks, settings and MCP servers.
		"--setting-sources", "user", "--strict-mcp-config",
		"--append-system-prompt-file", system,
	}
	args = append(args, req.ModelFlag()...)
	if req.Tools != nil {
		args = append(args, "--mcp-config", servers(*req.Tools))
	}
	if req.Previous != nil {
		args = append(args, "--resume", req.Previous.Session)
	}
	if req.BudgetUSD > 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(req.BudgetUSD, 'f', -1, 64))
	}
	return agent.Launch{
		Args: args,
		Env: append(environment(req.Env),
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1",      // Else "@path" in a prompt sends that file.
			"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // Else it lives on after its result.
			"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",      // A worktree shares the memory of the user's checkout.
			"CLAUDE_CODE_ENABLE_TASKS=0",             // Else other tools take the place of TodoWrite.
			"CLAUDE_CODE_MAX_RETRIES="+cmp.Or(proc.Getenv(req.Env, "CLAUDE_CODE_MAX_RETRIES"), "3"),
			"CLAUDE_CODE_TMPDIR="+req.Scratch,
			"CLAUDE_ENV_FILE="+profile,
		),
		Stdin:  strings.NewReader(req.Message()),
		Stdout: agent.Events(newStream(req, rec).handle),
	}, nil
}

// servers returns the value of --mcp-config.
func servers(tools agent.Tools) string {
	type server struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}
	settings := map[string]map[string]server{"mcpServers": {"dojo": {tools.Program, tools.Args()}}}
	text, _ := json.Marshal(settings) // Any string can be marshalled.
	return string(text)
}

// environment drops what ties a process to the Claude Code session that dojo
// may have been started from.
func environment(env []string) []string {
	return append(proc.Without(env,
		"CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_PROJECT_DIR", "CLAUDE_AGENT_SDK_*",
		"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_*SESSION*",
		"CLAUDE_CODE_MESSAGING_*", "CLAUDE_CODE_CHILD_*", "CLAUDE_CODE_STARTER_*",
		"CLAUDE_CODE_PROJECT_DIR_NAME", "CLAUDE_CODE_TASK_LIST_ID",
	), "DISABLE_AUTOUPDATER=1")
}
