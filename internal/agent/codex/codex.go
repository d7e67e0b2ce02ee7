// Package codex drives OpenAI's Codex CLI.
package codex

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
)

const (
	program  = "codex"
	loginFix = "run `codex login`, or set a valid CODEX_API_KEY"
)

type adapter struct{}

// New returns the adapter for Codex.
func New() agent.Adapter { return adapter{} }

func (adapter) Name() string      { return program }
func (adapter) ReportsCost() bool { return false }

func (adapter) Probe(ctx context.Context, env []string) agent.Provider {
	if _, err := proc.LookPath(program, env); err != nil {
		return agent.Provider{Name: program, Fix: "install it with `npm install -g @openai/codex`"}
	}
	p := agent.Provider{Name: program, Found: true, LoggedIn: true}
	// `codex exec` prefers this key to a stored login, but `login status` does not see it.
	if proc.Getenv(env, "CODEX_API_KEY") != "" {
		p.Billing = "API key (CODEX_API_KEY)"
		return p
	}
	switch _, status, ok := agent.Ask(ctx, environment(env), program, "login", "status"); {
	case !ok:
		p.LoggedIn, p.Fix = false, loginFix
	case bytes.Contains(status, []byte("using ChatGPT")):
		p.Billing = "ChatGPT subscription"
	case bytes.Contains(status, []byte("API key")):
		p.Billing = "API key (stored by `codex login`)"
	default:
		p.Billing = "the account of `codex login`"
	}
	return p
}

func (adapter) Launch(ctx context.Context, req agent.Request, rec *agent.Record) (agent.Launch, error) {
	l := agent.Launch{
		Env:        environment(req.Env),
		Stdin:      req.FullMessage(),
		CountsLate: true,
		Stdout:     agent.Events((&stream{rec: rec, open: map[string]bool{}}).handle),
	}
	search, sandbox := "disabled", []string{"--sandbox", "danger-full-access"}
	if req.Web {
		search = "live"
	}
	if req.Confine {
		if err := checkSandbox(ctx, l.Env); err != nil {
			return l, err
		}
		// Landlock around Codex would keep its sandbox from starting.
		l.Sandbox, sandbox = "Codex's sandbox", sandboxFlags(req)
	}
	l.Args = slices.Concat([]string{
		program, "exec", "--json", "--skip-git-repo-check",
		"-c", `approval_policy="never"`, "-c", "web_search=" + quote(search),
		"-c", distrust(req.Dir),
		// A login shell may reset the PATH, and so lose the user's toolchains.
		"-c", "allow_login_shell=false",
		// The prompt already holds the repository's AGENTS.md.
		"-c", "project_doc_max_bytes=0",
		// What rules allow, and what hooks, apps and plugins do, is outside the sandbox.
		"--ignore-rules", "--disable", "hooks", "--disable", "apps", "--disable", "plugins",
		"--disable", "daemon_auto_start", "--disable", "unbounded_connection_retries",
	}, sandbox)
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

// checkSandbox tries the sandbox on nothing. When it cannot start, Codex fails
// every command, spends tokens on that, and still reports success.
func checkSandbox(ctx context.Context, env []string) error {
	if _, err := proc.LookPath(program, env); err != nil {
		return fmt.Errorf("cannot run %s: %w", program, err)
	}
	if _, stderr, ok := agent.Ask(ctx, env, program, "sandbox", "--", "true"); !ok {
		return fmt.Errorf("its sandbox does not work here (%s); allow user namespaces, or set `confine = false` under [work] in your own config.toml",
			strings.TrimSpace(agent.Tail(string(stderr), 200)))
	}
	return nil
}

func sandboxFlags(req agent.Request) []string {
	flags := []string{
		"--sandbox", "workspace-write",
		"-c", "sandbox_workspace_write.exclude_slash_tmp=true",
		"-c", fmt.Sprintf("sandbox_workspace_write.network_access=%t", req.Web),
	}
	for _, path := range append([]string{req.Scratch}, req.Writable...) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			flags = append(flags, "--add-dir", path)
		}
	}
	return flags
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
