package codex

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// Probe goes by the provider in the user's settings, since `codex login status` knows only of OpenAI's login.
func (adapter) Probe(ctx context.Context, env []string) agent.Provider {
	if _, err := proc.LookPath(program, env); err != nil {
		return agent.Provider{Name: program, Fix: "install it with `npm install -g @openai/codex`"}
	}
	_, said, stored := agent.Ask(ctx, environment(env), program, "login", "status")
	if _, mistake, found := strings.Cut(string(said), "Error loading configuration: "); found {
		mistake, _, _ = strings.Cut(mistake, "\n")
		return agent.Provider{Name: program, Found: true, Fix: fmt.Sprintf("correct %s: %s", settingsFile(env), mistake)}
	}
	p := readProvider(env)
	billing := p.billing(slices.Concat(p.saved(env), env))
	if billing == "" && p.usesLogin && stored {
		billing = storedBilling(string(said))
	}
	if billing == "" {
		return agent.Provider{Name: program, Found: true, Fix: p.loginFix()}
	}
	return agent.Provider{Name: program, Found: true, LoggedIn: true, Billing: billing}
}

// billing says what a run is charged to. It is "" if that takes a key which env lacks.
func (p provider) billing(env []string) string {
	switch {
	case p.keyVariable != "" && proc.Getenv(env, p.keyVariable) != "":
		return fmt.Sprintf("API key (%s) of the provider %s", p.keyVariable, p.name)
	case p.usesLogin && proc.Getenv(env, "CODEX_API_KEY") != "":
		// `codex exec` prefers this key to a stored login.
		return "API key (CODEX_API_KEY)"
	case p.keyVariable != "" || p.usesLogin:
		return ""
	case sandbox.Covers([]string{"localhost"}, p.host):
		return fmt.Sprintf("the provider %s, on this machine", p.name)
	}
	return "your account with the provider " + p.name
}

func storedBilling(status string) string {
	switch {
	case strings.Contains(status, "using ChatGPT"):
		return "ChatGPT subscription"
	case strings.Contains(status, "API key"):
		return "API key (stored by `codex login`)"
	}
	return "the account of `codex login`"
}
