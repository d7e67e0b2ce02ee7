package codex_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/codex"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/sys/proc"
)

// configure writes a file in Codex's home.
func configure(t *testing.T, env []string, name, content string) {
	t.Helper()
	if name == "config.toml" {
		content = "check_for_update_on_startup = false\nanalytics.enabled = false\n" + content
	}
	if err := os.WriteFile(filepath.Join(proc.Getenv(env, "HOME"), ".codex", name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func ownProvider(url, more string) string {
	return fmt.Sprintf("model_provider = 'own'\n[model_providers.own]\nname = 'Own'\nbase_url = '%s/v1'\n%s\n", url, more)
}

// No request is made, so the provider need not exist.
func TestLiveProbeGoesByTheProvider(t *testing.T) {
	t.Parallel()
	const remote = "https://models.invalid"
	keyed, login := ownProvider(remote, "env_key = 'OWN_KEY'"), ownProvider(remote, "requires_openai_auth = true")
	for name, c := range map[string]struct{ settings, variable, billing, fix string }{
		"its key":              {keyed, "OWN_KEY=k", "API key (OWN_KEY) of the provider own", ""},
		"only OpenAI's key":    {keyed, "CODEX_API_KEY=k", "", "set a valid OWN_KEY"},
		"no key needed":        {ownProvider(remote, ""), "A=1", "your account with the provider own", ""},
		"a local server":       {ownProvider("http://127.0.0.1:9", ""), "CODEX_API_KEY=k", "the provider own, on this machine", ""},
		"a built-in local one": {"model_provider = 'ollama'", "A=1", "the provider ollama, on this machine", ""},
		"OpenAI's login":       {login, "CODEX_API_KEY=k", "API key (CODEX_API_KEY)", ""},
		"no OpenAI login":      {login, "A=1", "", "codex login"},
		"OpenAI itself":        {"", "A=1", "", "codex login"},
		"an unknown provider":  {"model_provider = 'typo'", "A=1", "", "`typo` not found"},
		"a refused profile":    {"profile = 'p'\n[profiles.p]\nmodel_provider = 'ollama'", "A=1", "", "no longer supported"},
	} {
		env := append(proc.WithoutSecrets(modeltest.New(t).Env(t, "codex")), c.variable)
		configure(t, env, "config.toml", c.settings)
		if p := codex.New().Probe(t.Context(), env); p.Billing != c.billing || p.LoggedIn != (c.fix == "") || !strings.Contains(p.Fix, c.fix) {
			t.Errorf("%s: got %+v", name, p)
		}
	}
}

func TestLiveRunsOnTheUsersOwnProvider(t *testing.T) {
	t.Parallel()
	const keyed, key = "env_key = 'OWN_KEY'", "OWN_KEY=" + modeltest.Key
	for name, c := range map[string]struct{ settings, variable, saved string }{
		"with a key":            {keyed, key, ""},
		"with a saved key":      {keyed, "A=1", key},
		"with a key and a flag": {keyed + "\nrequires_openai_auth = true", key, ""},
		"with no key":           {"", "A=1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			model := modeltest.New(t, modeltest.Say("Done."))
			req, _ := agenttest.Checkout(t, codex.New(), model, nil)
			req.Env = proc.WithoutSecrets(req.Env)
			req.UserEnv = append([]string{c.variable}, req.Env...)
			configure(t, req.Env, "config.toml", ownProvider(model.URL, c.settings))
			configure(t, req.Env, ".env", c.saved)
			if p := codex.New().Probe(t.Context(), req.UserEnv); !p.LoggedIn {
				t.Errorf("got %+v", p)
			}
			agenttest.Run(t, codex.New(), req).Want(t, agent.Finished)
			model.Play(modeltest.Fail(http.StatusUnauthorized))
			agenttest.Run(t, codex.New(), req).WantFault(t, agent.Login, "its provider own")
		})
	}
}
