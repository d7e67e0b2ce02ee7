package acp

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// This file holds what the protocol cannot say, for the one agent that dojo is tested with.

// isOpenCode also knows it behind a launcher, as in `npx opencode-ai@1 acp`.
func isOpenCode(argv []string) bool {
	return slices.ContainsFunc(argv, func(arg string) bool {
		name, _, _ := strings.Cut(filepath.Base(arg), "@")
		return name == "opencode" || name == "opencode-ai"
	})
}

func settingsFolder(env toolchain.Environment) string {
	return filepath.Join(env.Path("XDG_CONFIG_HOME", env.Home(), ".config"), "opencode")
}

// withOpenCode adds the user's settings and list of models to read, and their login, which it renews in place.
func withOpenCode(n agent.Needs, env toolchain.Environment) agent.Needs {
	models := filepath.Join(env.Path("XDG_CACHE_HOME", env.Home(), ".cache"), "opencode/models.json")
	n.Env = append(n.Env, "OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT", "OPENCODE_PERMISSION")
	n.Read = append(n.Read, env.Get("OPENCODE_CONFIG"), models)
	n.Write = append(n.Write, filepath.Join(env.DataHome(), "opencode/auth.json"))

	// The folder itself stays the sandbox's own, since OpenCode exits if it cannot add a .gitignore.
	folder := settingsFolder(env)
	entries, _ := os.ReadDir(folder) // a user need not have one
	for _, entry := range entries {
		n.Read = append(n.Read, filepath.Join(folder, entry.Name()))
	}
	// It would install its package for plugins there, anew for each checkout, unless that seems to be done.
	if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil {
		n.Files = map[string][]byte{
			filepath.Join(folder, "node_modules/.keep"): {},
			filepath.Join(folder, "package-lock.json"):  []byte(`{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`),
		}
	}
	return n
}

// forOpenCode keeps out the repository's settings, and takes away the tools that OpenCode would use without asking.
func forOpenCode(l agent.Launch, req agent.Request, allowed allowance) (agent.Launch, error) {
	var problems []error
	set := func(variable, path, value string) {
		text, err := sjson.SetRaw(cmp.Or(proc.Getenv(l.Env, variable), "{}"), path, value)
		l.Env = append(proc.Without(l.Env, variable), variable+"="+text)
		problems = append(problems, err)
	}
	switch allowed {
	case noTools:
		set("OPENCODE_PERMISSION", `\*`, `"deny"`)
	case noWeb:
		set("OPENCODE_PERMISSION", "webfetch", `"deny"`)
		set("OPENCODE_PERMISSION", "websearch", `"deny"`)
	case allTools:
	}
	// A title costs a request, and sharing would publish the conversation.
	set("OPENCODE_CONFIG_CONTENT", "agent.title.disable", "true")
	set("OPENCODE_CONFIG_CONTENT", "share", `"disabled"`)
	if wouldPickClosedService(req) {
		set("OPENCODE_CONFIG_CONTENT", "disabled_providers", `["opencode"]`)
	}
	l.Env = append(l.Env,
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1")
	l.Hide = plugins(req.Dir)
	return l, errors.Join(problems...)
}

// wouldPickClosedService reports whether nobody has chosen a model or a provider. OpenCode
// then prefers its own service to any that it has a key for, even if its host is closed.
func wouldPickClosedService(req agent.Request) bool {
	if req.Model != "" || req.Policy == nil || sandbox.Covers(req.Policy.Hosts, "opencode.ai") {
		return false
	}
	settings := proc.Getenv(req.Env, "OPENCODE_CONFIG_CONTENT")
	files := toolchain.Under(settingsFolder(req.Env), "config.json", "opencode.json", "opencode.jsonc")
	for _, file := range append(files, proc.Getenv(req.Env, "OPENCODE_CONFIG")) {
		text, _ := os.ReadFile(file) // a user need not have it
		settings += string(text)
	}
	return !slices.ContainsFunc([]string{`"model"`, `"enabled_providers"`, `"disabled_providers"`}, func(key string) bool {
		return strings.Contains(settings, key)
	})
}

// plugins returns the files in a checkout from which OpenCode loads plugins, even when told to ignore the project.
func plugins(checkout string) []string {
	paths := toolchain.Under(checkout, ".opencode/plugin", ".opencode/plugins")
	settings := []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}
	for _, file := range toolchain.Under(checkout, settings...) {
		if mayNamePlugin(file) {
			paths = append(paths, file)
		}
	}
	return paths
}

func mayNamePlugin(file string) bool {
	const largest = 1 << 20
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Size() > largest {
		return true
	}
	text, _ := os.ReadFile(file) // OpenCode could not read it either
	// An escape can spell any word.
	return strings.Contains(string(text), "plugin") || strings.Contains(string(text), `\u`)
}
