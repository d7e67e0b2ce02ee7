package codex

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// settings is the part of config.toml that says where requests go.
type settings struct {
	Profile        string `toml:"profile"`
	ModelProvider  string `toml:"model_provider"`
	OpenAIBaseURL  string `toml:"openai_base_url"`
	ChatGPTBaseURL string `toml:"chatgpt_base_url"`
	Profiles       map[string]struct {
		ModelProvider string `toml:"model_provider"`
	} `toml:"profiles"`
	ModelProviders map[string]struct {
		BaseURL    string            `toml:"base_url"`
		EnvKey     string            `toml:"env_key"`
		Headers    map[string]string `toml:"env_http_headers"`
		OpenAIAuth bool              `toml:"requires_openai_auth"`
	} `toml:"model_providers"`
}

// A provider is where the user's settings have Codex send its requests.
type provider struct {
	name string
	// host is "" if the settings do not say.
	host string
	// keyVariable, if set, holds the key. Otherwise usesLogin says whether OpenAI's login is sent.
	keyVariable string
	usesLogin   bool
	// variables match all that it reads, and loginHosts are where a login is used and renewed.
	variables, loginHosts []string
}

func homeOf(env []string) string {
	return cmp.Or(proc.Getenv(env, "CODEX_HOME"), filepath.Join(proc.Getenv(env, "HOME"), ".codex"))
}

func settingsFile(env []string) string { return filepath.Join(homeOf(env), "config.toml") }

func readProvider(env []string) provider {
	var s settings
	text, _ := os.ReadFile(settingsFile(env)) // a user need not have one
	_ = toml.Unmarshal(text, &s)              // Codex will say what is wrong with it
	p := provider{name: cmp.Or(s.Profiles[s.Profile].ModelProvider, s.ModelProvider, "openai")}
	custom := s.ModelProviders[p.name]
	port := localPort(p.name)
	switch {
	case p.name == "openai":
		p.host = sandbox.HostOf(cmp.Or(s.OpenAIBaseURL, proc.Getenv(env, "OPENAI_BASE_URL"), "https://api.openai.com"))
		p.usesLogin, p.variables = true, []string{"OPENAI_*"}
	case port != "" && custom.BaseURL == "":
		local := "localhost:" + cmp.Or(proc.Getenv(env, "CODEX_OSS_PORT"), port)
		p.host = cmp.Or(sandbox.HostOf(proc.Getenv(env, "CODEX_OSS_BASE_URL")), local)
	default:
		p.host, p.keyVariable = sandbox.HostOf(custom.BaseURL), custom.EnvKey
		p.usesLogin = custom.OpenAIAuth && custom.EnvKey == ""
		p.variables = []string{custom.EnvKey}
		for _, variable := range custom.Headers {
			p.variables = append(p.variables, variable)
		}
	}
	if p.usesLogin {
		p.loginHosts = []string{sandbox.HostOf(cmp.Or(s.ChatGPTBaseURL, "https://chatgpt.com")), "auth.openai.com"}
	}
	return p
}

// localPort returns the usual port of a provider that Codex knows to run on this machine, or "".
func localPort(provider string) string {
	switch provider {
	case "ollama":
		return "11434"
	case "lmstudio":
		return "1234"
	}
	return ""
}

// saved returns those of its variables that the user keeps in Codex's own .env.
func (p provider) saved(env []string) []string {
	return agent.SavedIn(filepath.Join(homeOf(env), ".env"), p.variables...)
}

func (p provider) loginFix() string {
	switch {
	case p.usesLogin:
		return "run `codex login`, or set a valid CODEX_API_KEY"
	case p.keyVariable != "":
		return fmt.Sprintf("set a valid %s, which its provider %s takes", p.keyVariable, p.name)
	}
	return fmt.Sprintf("check the credentials of its provider %s, in Codex's config.toml", p.name)
}
