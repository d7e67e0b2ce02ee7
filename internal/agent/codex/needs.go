package codex

import (
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// Needs gives Codex a home of its own, with the user's settings to read and their login, which it renews in place.
func (adapter) Needs(env []string) agent.Needs {
	home, file, p := homeOf(env), settingsFile(env), readProvider(env)
	text, _ := os.ReadFile(file) // a user need not have one
	return agent.Needs{Env: append(p.variables, "CODEX_*"), Saved: p.saved(env), Needs: sandbox.Needs{
		Private: []string{home}, Files: map[string][]byte{file: text},
		Read: []string{filepath.Join(home, "AGENTS.md")}, Write: []string{filepath.Join(home, "auth.json")},
		Hosts: append(p.loginHosts, p.host),
	}}
}
