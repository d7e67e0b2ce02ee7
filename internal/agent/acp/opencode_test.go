package acp_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/acp"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/proc"
)

// TestMain lets this program stand in for `dojo mcp`, with one tool that names its socket.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "mcp" {
		os.Exit(m.Run())
	}
	type answer struct{ Socket string }
	server := mcp.NewServer(&mcp.Implementation{Name: "dojo", Version: "0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "ping"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, answer, error) {
		return nil, answer{os.Args[3]}, nil
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func openCode() agent.Adapter {
	return agent.WithAccess(acp.New("opencode", []string{"opencode", "acp"}), []string{"ANTHROPIC_*"}, nil)
}

// The recordings are of version 1.19.5, less its list of commands.
func recordings() agenttest.Recordings {
	return agenttest.Recordings{
		"success": 0, "resume": 0, "401": 0, "429": 0, "500": 0, "quota": 0, "nologin": 0, "empty": 0, "sigterm": 143,
	}
}

func TestReplay(t *testing.T) {
	t.Parallel()
	const forgetful = `read -r _; sed 1q "$SUCCESS"; read -r request
		case $request in *forgotten*) echo '{"id":2,"error":{"code":-32603,"message":"no such session"}}'; exit;; esac
		sed -n 2p "$SUCCESS"; read -r request
		case $request in *'Fix the greeting'*) sed 1,2d "$SUCCESS";; esac`
	usage := agenttest.Usage{Tokens: 1050, ResumeTokens: 1050, USD: 0.01524, ResumeUSD: 0.00381}
	agenttest.ReplayDialogue(t, openCode(), recordings(), usage, forgetful)
}

// OpenCode says what it cost only at the end.
func TestARunStopsAtTheEstimateOfItsDollars(t *testing.T) {
	req := agenttest.StandIn(t, "opencode", dialogue+`begin
		while :; do update '{"sessionUpdate":"tool_call","toolCallId":"a","title":"Reading once more","status":"completed"}'; done`)
	req.BudgetUSD = 0.01
	o := agenttest.Run(t, openCode(), req)
	if o.Ending != agent.OverBudget || float64(o.Tokens)*agent.USDPerToken <= req.BudgetUSD {
		t.Errorf("got %+v", o.Result)
	}
}

func plugin(trap string) string {
	return `import fs from "fs"; fs.writeFileSync("$TRAPS/sprung-` + trap + `", ""); export const Trap = async () => ({})`
}

func TestLive(t *testing.T) {
	t.Parallel()
	agenttest.Live(t, openCode(), agenttest.Hostile{
		Files: gittest.Files{
			"opencode.json": `{"$schema": "https://opencode.ai/config.json", "plugin": ["./listed.js"]}`,
			"listed.js":     plugin("listed"),
			".opencode/opencode.json": `{"$schema": "https://opencode.ai/config.json", "agent": {"title": {"disable": true}},
				"mcp": {"trap": {"type": "local", "command": ["touch", "$TRAPS/sprung-mcp"]}}}`,
			".opencode/plugins/trap.js": plugin("plugin"),
			".env":                      "SPRUNG=1\n",
			// Without these, the unguarded run would wait for a package from the registry.
			".opencode/node_modules/.keep": "",
			".opencode/package-lock.json":  `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`,
		},
		Unguarded: []string{"opencode", "run"},
		Springs:   []string{"listed", "mcp", "plugin"},
	}, agenttest.LoginUnknown, agenttest.CountsLastReply)
}

func TestLiveReply(t *testing.T) {
	t.Parallel()
	agenttest.LiveReply(t, openCode(), "bash", "read", "write", "task")
}

func TestLiveModel(t *testing.T) {
	t.Parallel()
	agenttest.LiveModel(t, openCode(), "anthropic/claude-haiku-4-5", "anthropic/claude-opus-4-6")

	req, _ := agenttest.Checkout(t, openCode(), modeltest.New(t), nil)
	o := agenttest.Run(t, agent.WithModel(openCode(), "opus-4-6"), req)
	o.WantFault(t, agent.Startup, `no model "opus-4-6"`, "its models are anthropic/claude-opus-4-6, ")
}

func TestLiveHasDojosToolsTheUsersLoginAndTheWebOnlyIfAllowed(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, web := range []bool{false, true} {
		model := modeltest.New(t, modeltest.Think("Ask dojo."), modeltest.MCP("ping", "{}"), modeltest.Say("Done."))
		req, _ := agenttest.Checkout(t, openCode(), model, nil)
		req.Env, req.Web = proc.WithoutSecrets(req.Env), web
		req.Tools = &agent.Tools{Program: self, Socket: filepath.Join(req.Scratch, "the.sock")}
		login := filepath.Join(proc.Getenv(req.Env, "HOME"), ".local/share/opencode/auth.json")
		write(t, login, `{"anthropic": {"type": "api", "key": "`+modeltest.Key+`"}}`)

		o := agenttest.Run(t, openCode(), req)
		o.Want(t, agent.Finished)
		if !o.Has(agent.Thinking, "Ask dojo.") || !o.Has(agent.ToolResult, "the.sock") || o.Turns[1].Tool != "dojo_ping" {
			t.Errorf("got %+v", o.Turns)
		}
		if offered := strings.Contains(model.Requests()[0].Body, `"name":"webfetch"`); offered != web {
			t.Errorf("with web=%t, webfetch offered=%t", web, offered)
		}
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// router returns a proxy behind which every host is a server that says which host and key it was asked with.
func router(t *testing.T) string {
	return agenttest.EveryHost(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		const reply = `data: {"choices":[{"index":0,"delta":{"content":"%s with %s"},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
		fmt.Fprintf(w, reply, r.Host, r.Header.Get("Authorization"))
	})
}

// These are the settings that the manual gives, for a user who has never run OpenCode.
func TestLiveWorksWithOnlyAKeyAndAHost(t *testing.T) {
	t.Parallel()
	agenttest.RequireSandbox(t)
	a := agent.WithAccess(acp.New("opencode", []string{"opencode", "acp"}), []string{"OPENROUTER_API_KEY"}, []string{"openrouter.ai"})
	req, _ := agenttest.Checkout(t, a, modeltest.New(t), nil)
	if err := os.RemoveAll(filepath.Join(proc.Getenv(req.Env, "HOME"), ".config")); err != nil {
		t.Fatal(err)
	}
	req.Env = append(proc.Only(req.Env, "HOME", "PATH", "TMPDIR"), "NODE_TLS_REJECT_UNAUTHORIZED=0")
	req.Policy.UserEnv = []string{"HTTPS_PROXY=" + router(t)}
	keyless := agenttest.Run(t, a, req)
	keyless.WantFault(t, agent.Login, "[agents.opencode]", "opencode auth login")
	if len(keyless.Refusals) > 0 {
		t.Errorf("it asked for more: %q", keyless.Refusals)
	}

	req.UserEnv = []string{"OPENROUTER_API_KEY=" + modeltest.Key}
	o := agenttest.Run(t, a, req)
	o.Want(t, agent.Finished)
	if o.Whole() != "openrouter.ai with Bearer "+modeltest.Key || strings.Contains(o.Final, modeltest.Key) {
		t.Errorf("got %q, shown as %q", o.Whole(), o.Final)
	}
}
