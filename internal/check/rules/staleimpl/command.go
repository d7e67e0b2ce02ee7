package staleimpl

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// call matches a command that names one target, with no option that could send it to another folder.
	call = lazy.New(`(?:^|[$>;&|(]\s*)(?:\s*(?:sudo|[A-Z_]+=\S*)\s)*\s*` +
		`((?:make|just|(?:npm|bun) run|(?:pnpm|yarn)(?: run)?) [A-Za-z][\w:./-]*|npm test)(?:\s|[;&|)]|$)`)
	// builtin matches what a package manager does by itself, whatever the scripts are.
	builtin = lazy.New(`^(?:pnpm|yarn) (?:i|install|add|remove|up|update|upgrade|run|exec|dlx|create|init` +
		`|link|pack|publish|version|audit|workspaces?|setup|deploy|patch|dedupe|check|list|why)$`)
)

func lockfiles() []string {
	return []string{"pnpm-lock.yaml", "yarn.lock", "package-lock.json", "bun.lock", "bun.lockb"}
}

// commands lists what a guide tells people to run, and the lockfiles that it names.
func commands(src []byte) ([]link.Mention, error) {
	var found []link.Mention
	for l := range markdown.Lines(string(src)) {
		if strings.HasPrefix(l.Text, "    ") && !strings.Contains(l.Text, "`") && !strings.Contains(l.Text, ". ") {
			l.Fenced = true // an indented block
		}
		for at, code := range l.Code() {
			if slices.Contains(lockfiles(), code) && !l.Fenced || strings.TrimLeft(code, "$ ") == "npm ci" {
				found = append(found, link.Mention{Text: strings.TrimLeft(code, "$ "), Start: at, Line: l.Number})
			}
			if !mentionsRunner(code) || strings.Contains(code, " -C") {
				continue
			}
			for _, m := range call.FindAllStringSubmatchIndex(code, -1) {
				if text := code[m[2]:m[3]]; !builtin.MatchString(text) {
					found = append(found, link.Mention{Text: text, Start: at + m[2], Line: l.Number})
				}
			}
		}
	}
	return found, nil
}

// mentionsRunner is a quick test that spares most code the regular expression.
func mentionsRunner(code string) bool {
	tools := []string{"make ", "just ", "npm ", "yarn ", "bun "}
	return slices.ContainsFunc(tools, func(tool string) bool { return strings.Contains(code, tool) })
}

func isLock(m link.Mention) bool { return slices.Contains(lockfiles(), m.Text) || m.Text == "npm ci" }

func target(m link.Mention) string { return m.Text[strings.LastIndexByte(m.Text, ' ')+1:] }

// undefinedCommands lists a guide's commands whose targets no file in the tree defines.
func undefinedCommands(ctx context.Context, t *tree.Tree, name string) ([]link.Mention, error) {
	all, err := tree.Derive(ctx, t, name, "commands", commands)
	var undefined []link.Mention
	for _, m := range all {
		if isLock(m) {
			continue
		}
		if ok, err := runnerOf(m).defines(ctx, t, name, target(m)); err != nil {
			return nil, err
		} else if !ok {
			undefined = append(undefined, m)
		}
	}
	return undefined, err
}

func reportCommands(ctx context.Context, pass *check.Pass) error {
	t := pass.Tree
	isCurrentGuide := func(name string) bool { return tree.IsGuide(name) && tree.IsProse(name) && !tree.IsDated(name) }
	return pass.Each(ctx, isCurrentGuide, func(ctx context.Context, name string) error {
		undefined, err := undefinedCommands(ctx, t, name)
		if err == nil {
			undefined, err = link.Current(ctx, t, name, undefined)
		}
		if err != nil {
			return err
		}
		for _, m := range undefined {
			gone, err := runnerOf(m).removal(ctx, t, name, target(m))
			if err != nil {
				return err
			} else if gone.Commit == "" {
				continue
			}
			message := fmt.Sprintf("`%s` no longer works: %s lost %s in %s", m.Text, gone.Path, target(m), git.Short(gone.Commit))
			f := check.Finding{Path: name, Line: m.Line, Key: m.Text, Message: message}
			// Without "run", npm would take the new name for a command of its own.
			if end := m.Start + len(m.Text); pass.Fixes && gone.Heir != "" && m.Text != "npm "+target(m) {
				f.Fix = &check.Fix{
					Description: fmt.Sprintf("%s -> %s (renamed in %s)", target(m), gone.Heir, git.Short(gone.Commit)),
					Edits:       []check.Edit{{Start: end - len(target(m)), End: end, Text: gone.Heir}},
				}
			}
			pass.Report(f)
		}
		return reportLocks(ctx, pass, name)
	})
}

// reportLocks reports a guide that relies on the lockfile of a package manager which its folder has given up for another.
func reportLocks(ctx context.Context, pass *check.Pass, name string) error {
	t := pass.Tree
	all, err := tree.Derive(ctx, t, name, "commands", commands)
	if err == nil {
		all, err = link.Current(ctx, t, name, slices.DeleteFunc(slices.Clone(all), func(m link.Mention) bool { return !isLock(m) }))
	}
	dir := path.Dir(name)
	if dir == ".github" {
		dir = "."
	}
	for _, m := range all {
		lock := strings.Replace(m.Text, "npm ci", "package-lock.json", 1)
		for _, rival := range lockfiles() {
			// A guide that also names the present lockfile is comparing them.
			compares := slices.ContainsFunc(all, func(other link.Mention) bool { return other.Text == rival })
			if t.Has(path.Join(dir, lock)) || !t.Has(path.Join(dir, rival)) || compares {
				continue
			}
			history, err := t.History(ctx)
			if err != nil {
				return err
			}
			if e, ok := history.Removal(path.Join(dir, lock)); ok && e.Commit != "" {
				message := fmt.Sprintf("`%s` is out of date: %s was removed in %s, and this folder now has %s",
					m.Text, lock, git.Short(e.Commit), rival)
				pass.Report(check.Finding{Path: name, Line: m.Line, Key: m.Text, Message: message})
			}
			break
		}
	}
	return err
}
