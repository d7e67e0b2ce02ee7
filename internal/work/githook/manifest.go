package githook

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// manifestName is the file that may hold hook settings among much else. So an edit to it is held back only if it alters those.
const manifestName = "package.json"

// managerKeys are the keys under which hook managers keep their settings in a package.json.
func managerKeys() []string {
	return []string{"husky", "simple-git-hooks", "lint-staged", "nano-staged", "gitHooks", "pre-commit", "pre-push", "commitlint"}
}

// scriptRunner matches a program that runs package scripts, and has its arguments in a group.
var scriptRunner = lazy.New(`(?:\b(?:npm|pnpm|yarn|bun|run-[sp])\b|--run\b)([^\n;&|]*)`)

// A manifest is a package.json, by its keys.
type manifest map[string]json.RawMessage

func parseManifest(content []byte) (m manifest) {
	_ = json.Unmarshal(plaintext.Trim(content), &m) // no hook manager can read a broken one either
	return m
}

// hookCommands returns every string in the hook managers' settings.
func (m manifest) hookCommands() (commands []string) {
	for _, key := range managerKeys() {
		commands = append(commands, stringsIn(gjson.ParseBytes(m[key]))...)
	}
	return commands
}

func stringsIn(value gjson.Result) (all []string) {
	if value.Type == gjson.String {
		return []string{value.Str}
	}
	if value.IsObject() || value.IsArray() {
		for _, child := range value.ForEach {
			all = append(all, stringsIn(child)...)
		}
	}
	return all
}

// hookParts returns what decides which commands a hook runs: the managers' settings, and the package scripts
// that those or some other commands call, however indirectly. The way that the file is indented plays no part.
func (m manifest) hookParts(commands []string) map[string]string {
	parts := map[string]string{}
	for _, key := range managerKeys() {
		var settings bytes.Buffer
		_ = json.Compact(&settings, m[key]) // it fails only if there is no such key
		parts[key] = settings.String()
	}

	var scripts map[string]string
	_ = json.Unmarshal(m["scripts"], &scripts) // what is no string is no script
	for queue := slices.Concat(commands, m.hookCommands()); len(queue) > 0; queue = queue[1:] {
		for _, name := range packageScriptsIn(queue[0]) {
			key := "scripts." + name
			if command := scripts[name]; command != "" && parts[key] == "" {
				parts[key] = command
				queue = append(queue, command)
			}
		}
	}
	return parts
}

// packageScriptsIn returns the names of the package scripts that some commands may run, whether or not there are such scripts.
func packageScriptsIn(commands string) (names []string) {
	for _, match := range scriptRunner.FindAllStringSubmatch(commands, -1) {
		for word := range strings.FieldsSeq(match[1]) {
			name := strings.Trim(word, "\"'`()")
			names = append(names, "pre"+name, name, "post"+name)
		}
	}
	return names
}

// altersHooks reports whether a change to a package.json alters what hooks run. commands are those of the hooks themselves.
func altersHooks(ctx context.Context, repo *git.Repo, change git.Change, commands []string) (bool, error) {
	if change.Old.Mode == git.ModeSymlink || change.New.Mode == git.ModeSymlink {
		return true, nil // it may lead to any settings
	}
	before, err := readManifest(ctx, repo, change.Old)
	if err != nil {
		return false, err
	}
	after, err := readManifest(ctx, repo, change.New)
	return !maps.Equal(before.hookParts(commands), after.hookParts(commands)), err
}

func readManifest(ctx context.Context, repo *git.Repo, entry git.Entry) (manifest, error) {
	if !entry.Regular() {
		return nil, nil
	}
	content, err := repo.Run(ctx, "cat-file", "blob", entry.Object)
	return parseManifest(content), err
}
