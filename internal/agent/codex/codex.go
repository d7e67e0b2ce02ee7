// Package codex drives OpenAI's Codex CLI.
package codex

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
)

const program = "codex"

type adapter struct{}

// New returns the adapter for Codex.
func New() agent.Adapter { return adapter{} }

func (adapter) Name() string      { return program }
func (adapter) ReportsCost() bool { return false }

func (adapter) Launch(_ context.Context, req agent.Request, rec *agent.Record) (agent.Launch, error) {
	l := agent.Launch{
		Env:        environment(req.Env),
		Stdin:      strings.NewReader(req.FullMessage()),
		CountsLate: true,
		Stdout:     agent.Events(newStream(req, rec).handle),
	}
	search := "disabled"
	if req.Web {
		search = "live"
	}
	l.Args = []string{
		program, "exec", "--json", "--skip-git-repo-check",
		"-c", `approval_policy="never"`, "-c", "web_search=" + quote(search),
		"-c", distrust(req.Dir),
		// A login shell may reset the PATH, and so lose the user's toolchains.
		"-c", "allow_login_shell=false",
		// The prompt already holds the repository's AGENTS.md.
		"-c", "project_doc_max_bytes=0",
		"--ignore-rules", "--disable", "hooks", "--disable", "apps", "--disable", "plugins",
		"--disable", "daemon_auto_start", "--disable", "unbounded_connection_retries",
		// Its own sandbox cannot start inside dojo's, and leaves reading open.
		"--sandbox", "danger-full-access",
	}
	l.Args = append(l.Args, req.ModelFlag()...)
	if req.Tools != nil {
		// This takes the place of a server "dojo" in the user's settings.
		l.Args = append(l.Args, "-c", "mcp_servers.dojo={command="+quote(req.Tools.Program)+",args="+quote(req.Tools.Args())+
			`,default_tools_approval_mode="approve",tool_timeout_sec=3600}`)
	}
	if req.Previous != nil {
		l.Args = append(l.Args, "resume", req.Previous.Session)
	}
	l.Args = append(l.Args, "-")
	return l, nil
}

// environment drops what ties a process to the Codex session that dojo may have been started from.
func environment(env []string) []string {
	return proc.Without(env, "CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_TOOL_CALL_*", "CODEX_SANDBOX*",
		"CODEX_INTERNAL_*", "CODEX_EXEC_SERVER_*", "CODEX_MCP_PARENT*")
}

// distrust returns the setting that keeps Codex from reading a checkout's .codex/.
// A worktree otherwise inherits the trust that the user gave to its repository.
func distrust(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return "projects={" + quote(dir) + `={trust_level="untrusted"}}`
}

// quote returns s as a TOML string, of which JSON's are a kind.
func quote[T string | []string](s T) string {
	quoted, _ := json.Marshal(s) // Any string can be marshalled.
	return string(quoted)
}
