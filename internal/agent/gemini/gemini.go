// Package gemini drives Google's Gemini CLI.
package gemini

import (
	"context"
	_ "embed"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
)

const (
	program  = "gemini"
	loginFix = "set a valid GEMINI_API_KEY, or run `gemini` and sign in"
)

//go:embed policy.toml
var policy string

type adapter struct{}

// New returns the adapter for Gemini CLI.
func New() agent.Adapter { return adapter{} }

func (adapter) Name() string      { return program }
func (adapter) ReportsCost() bool { return false }

// Probe reads the settings, since Gemini CLI has no command that reports its login.
func (adapter) Probe(_ context.Context, env []string) agent.Provider {
	if _, err := proc.LookPath(program, env); err != nil {
		return agent.Provider{Name: program, Fix: "install it with `npm install -g @google/gemini-cli`"}
	}
	p := agent.Provider{Name: program, Found: true}
	user, err := readSettings(env)
	switch method := user.method(append(savedVariables(env), env...)); {
	case err != nil:
		p.Fix = err.Error()
	case method == byAccount:
		p.LoggedIn, p.Billing = true, "Google account"
	case method != byKey:
		p.LoggedIn, p.Billing = true, "Google Cloud project"
	case proc.Getenv(env, "GEMINI_API_KEY") != "":
		p.LoggedIn, p.Billing = true, "API key (GEMINI_API_KEY)"
	case hasSavedKey(env):
		p.LoggedIn, p.Billing = true, "API key (stored for gemini)"
	default:
		p.Fix = loginFix
	}
	return p
}

func (adapter) Launch(_ context.Context, req agent.Request, rec *agent.Record) (agent.Launch, error) {
	web := "deny"
	if req.Web {
		web = "allow"
	}
	return launch(req, rec, []byte(strings.Replace(policy, "{web}", web, 1)), req.FullMessage())
}

func launch(req agent.Request, rec *agent.Record, policy []byte, message string) (agent.Launch, error) {
	rules, err := req.Put("gemini-policy.toml", policy)
	if err != nil {
		return agent.Launch{}, err
	}
	home, err := makeHome(req)
	if err != nil {
		return agent.Launch{}, err
	}
	args := []string{program, "--output-format", "stream-json", "--policy", rules, "--extensions", "none"}
	args = append(args, req.ModelFlag()...)
	if req.Previous != nil {
		args = append(args, "--resume", req.Previous.Session)
	}
	env := proc.Without(req.Env, "GEMINI_CLI", "GEMINI_CLI_IDE_*", "GEMINI_CLI_AUTH_OVERRIDE", "GEMINI_SANDBOX*", "GEMINI_*SYSTEM_MD")
	s := &stream{rec: rec, tools: map[string]string{}}
	return agent.Launch{
		Args: args,
		// Relaunching only enlarges the heap, and takes seconds.
		Env:        append(env, "GEMINI_CLI_HOME="+home, "GEMINI_CLI_TRUST_WORKSPACE=false", "GEMINI_CLI_NO_RELAUNCH=true"),
		Stdin:      strings.NewReader(escape(message)),
		CountsLate: true,
		Stdout:     agent.Events(s.handle),
		Exit:       s.exit,
	}, nil
}

// escape keeps Gemini CLI from replacing "@path" with that file. It has no
// switch for this, and it passes the backslash on, so the model is told.
func escape(message string) string {
	if !strings.Contains(message, "@") {
		return message
	}
	return "In this message one backslash has been put before every at sign. It is no part of the text.\n\n" +
		strings.ReplaceAll(message, "@", `\@`)
}
