package javascript

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
)

// A manifest is what dojo needs of a package.json.
type manifest struct {
	PackageManager                         string
	Scripts, Dependencies, DevDependencies map[string]string
	Workspaces                             json.RawMessage
}

func readManifest(files *script.Files, dir string) (m manifest) {
	_ = json.Unmarshal([]byte(files.Text(path.Join(dir, "package.json"))), &m) // a broken one has no scripts
	return m
}

// scriptOf returns the name of the package script that a call runs, whether or not there
// is one. plain is false if it has flags, which may have it run in other packages.
func scriptOf(call script.Call) (name string, plain bool) {
	if call.Program() == "npx" && len(call.Words) > 2 && call.Words[1] == "--yes" {
		call = call.From(2)
	}
	manager, _, _ := strings.Cut(call.Program(), "@")
	if manager == "node" && call.Has("--run") {
		return call.Words[len(call.Words)-1], true
	}
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
		return "", false
	}
	plain = true
	for _, word := range call.Words[1:] {
		switch {
		case word == "--":
			return name, plain
		case slices.Contains([]string{"-s", "--silent", "--if-present", "run", "run-script"}, word):
		case strings.HasPrefix(word, "-"):
			plain = plain && name != "" && manager != "npm"
		case name == "":
			name = word
		}
	}
	// `bun test` is Bun's own runner.
	if manager == "bun" && !call.Has("run") {
		return "", false
	}
	return name, plain
}

func expand(files *script.Files, call script.Call) (script.Script, bool) {
	name, plain := scriptOf(call)
	if name == "" {
		return script.Script{}, false
	}
	scripts := readManifest(files, call.Dir).Scripts
	if !plain || scripts[name] == "" {
		// It may be a program that the manager runs, as in `pnpm vitest`.
		return script.Script{Incomplete: true}, runnerOf(call) == "" && !runsLinter(call)
	}
	var whole script.Script
	for _, part := range []string{"pre" + name, name, "post" + name} {
		whole.Append(script.Parse(call.Dir, scripts[part]))
	}
	return whole, true
}
