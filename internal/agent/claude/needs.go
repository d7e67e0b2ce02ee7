package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// Needs gives Claude Code a folder of its own, with the user's settings to read and their login to renew.
func (adapter) Needs(env []string) agent.Needs {
	home := proc.Getenv(env, "HOME")
	own := proc.Getenv(env, "CLAUDE_CONFIG_DIR")
	dir := cmp.Or(own, filepath.Join(home, ".claude"))
	settings, err := os.ReadFile(filepath.Join(dir, "settings.json"))
	if err != nil {
		settings = []byte("{}\n")
	}
	n := agent.Needs{
		Env: []string{"ANTHROPIC_*", "CLAUDE_*", "DISABLE_*", "MAX_THINKING_TOKENS", "API_TIMEOUT_MS", "BASH_*_MS"},
		Needs: sandbox.Needs{
			Private: []string{dir}, Read: []string{filepath.Join(dir, "CLAUDE.md")},
			Files: map[string][]byte{filepath.Join(dir, "settings.json"): settings},
			// On macOS the login is in the keychain.
			Write: []string{filepath.Join(dir, ".credentials.json"), filepath.Join(home, "Library/Keychains")},
		},
	}
	state := filepath.Join(cmp.Or(own, home), ".claude.json")
	if login := loginIn(state); login != nil {
		n.Files[state] = login
	}

	// The settings may hold variables, which outrank the environment's.
	var set struct{ Env map[string]string }
	_ = json.Unmarshal(settings, &set) // Claude Code will say what is wrong with them
	var saved []string
	for _, name := range slices.Sorted(maps.Keys(set.Env)) {
		saved = append(saved, name+"="+set.Env[name])
	}
	n = withProvider(n, slices.Concat(env, saved))
	n.Saved = proc.Only(saved, n.Env...)
	return n
}

// loginIn returns the part of Claude Code's state that says who is logged in. The rest tells of the user's projects and servers.
func loginIn(file string) []byte {
	text, _ := os.ReadFile(file) // without it there is no login
	var state map[string]json.RawMessage
	_ = json.Unmarshal(text, &state)
	maps.DeleteFunc(state, func(key string, _ json.RawMessage) bool { return key != "oauthAccount" && key != "primaryApiKey" })
	if len(state) == 0 {
		return nil
	}
	login, _ := json.Marshal(state) // it has just been read
	return login
}

func withProvider(n agent.Needs, env []string) agent.Needs {
	home := proc.Getenv(env, "HOME")
	n.Hosts = agent.Endpoints(env, "ANTHROPIC_*BASE_URL")
	isOn := func(name string) bool {
		return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(proc.Getenv(env, name))))
	}
	switch {
	case isOn("CLAUDE_CODE_USE_BEDROCK"):
		region := cmp.Or(proc.Getenv(env, "AWS_REGION"), "us-east-1")
		n.Env = append(n.Env, "AWS_*")
		n.Read = append(n.Read, filepath.Join(home, ".aws"))
		for _, service := range []string{"bedrock-runtime", "bedrock", "sts", "portal.sso", "oidc"} {
			n.Hosts = append(n.Hosts, service+"."+region+".amazonaws.com")
		}
	case isOn("CLAUDE_CODE_USE_VERTEX"):
		n.Env = append(n.Env, "CLOUD_ML_REGION", "VERTEX_REGION_*")
		n = agent.WithVertex(n, env, proc.Getenv(env, "CLOUD_ML_REGION"))
	case isOn("CLAUDE_CODE_USE_FOUNDRY"):
		n.Hosts = append(n.Hosts, proc.Getenv(env, "ANTHROPIC_FOUNDRY_RESOURCE")+".services.ai.azure.com")
	default:
		if len(n.Hosts) == 0 {
			n.Hosts = []string{"api.anthropic.com"}
		}
		if agent.FirstSet(env, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN") == "" {
			n.Hosts = append(n.Hosts, "platform.claude.com") // where a login is renewed
		}
	}
	return n
}
