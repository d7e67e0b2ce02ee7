package githook

import (
	"context"
	"path/filepath"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// managerFiles match the files in which the common hook managers keep what they run.
func managerFiles() []string {
	return []string{
		".husky/**", ".huskyrc*", ".githooks/**", ".lefthook/**", ".git-hooks/**", ".simple-git-hooks*", ".overcommit.yml",
		"**/.pre-commit-config.y*ml", "prek.toml", "{,.,.config/}lefthook*", "**/.lintstagedrc*", "**/lint-staged.config.*",
		".commitlintrc*", "commitlint.config.*",
	}
}

// editsToHooks returns those of some changes that would alter what the hooks run: the hooks' own
// files, their managers' settings, and the scripts that any of these call, however indirectly.
func (r *Runner) editsToHooks(ctx context.Context, changes []git.Change) ([]git.Change, error) {
	used, commands, err := r.traceHooks(ctx)
	if err != nil {
		return nil, err
	}
	patterns := managerFiles()
	for _, hook := range r.hooks {
		if dir, inside := r.relative(filepath.Dir(hook)); inside && dir != "." {
			patterns = append(patterns, dir)
		}
	}

	var edits []git.Change
	for _, change := range changes {
		name := change.New.Path
		alters := used[name]
		if filepath.Base(name) == manifestName {
			if alters, err = altersHooks(ctx, r.deps.Repo, change, commands); err != nil {
				return nil, err
			}
		}
		if alters || tree.Match(patterns, name) {
			edits = append(edits, change)
		}
	}
	return edits, nil
}

// traceHooks follows the hooks and their managers' settings through all that they call.
// It returns the files of the working tree that it came to, and the commands in every file.
func (r *Runner) traceHooks(ctx context.Context) (used map[string]bool, commands []string, _ error) {
	source := tree.NewSource(r.deps.Repo)
	defer source.Close()
	base, err := source.Commit(ctx, r.base)
	if err != nil {
		return nil, nil, err
	}
	root, files := r.deps.Repo.Root, script.NewFiles(ctx, base)
	var queue []string
	for _, hook := range r.hooks {
		queue = append(queue, hook, filepath.Join(root, ".husky", filepath.Base(hook)))
	}
	for _, name := range []string{".pre-commit-config.yaml", "lefthook.yml", "lefthook.yaml", ".lefthook.yml", manifestName} {
		queue = append(queue, filepath.Join(root, name))
	}

	used = map[string]bool{}
	visited := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		file, err := filepath.EvalSymlinks(queue[0])
		if err != nil || visited[file] {
			continue
		}
		visited[file] = true
		if name, inside := r.relative(file); inside {
			used[name] = true
		}
		called, text := calledBy(file, root, files)
		queue = append(queue, called...)
		commands = append(commands, text)
	}
	return used, commands, files.Err()
}

// relative returns a path as one from the root of the user's working tree.
func (r *Runner) relative(file string) (name string, inside bool) {
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	}
	name, err := filepath.Rel(r.deps.Repo.Root, file)
	return name, err == nil && filepath.IsLocal(name)
}
