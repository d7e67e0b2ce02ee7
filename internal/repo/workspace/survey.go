package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Survey describes what belongs to the user in a clone: refs, stash,
// configuration, hooks and working tree. It maps each thing's name to its state.
type Survey map[string]string

// Survey looks at the user's side of the clone, changing nothing.
func (m *Manager) Survey(ctx context.Context) (Survey, error) {
	s := Survey{}
	refs, err := m.repo.Refs(ctx, "refs/heads", "refs/tags", "refs/stash", "refs/replace")
	if err != nil {
		return nil, err
	}
	for name, id := range refs {
		if !strings.HasPrefix(name, "refs/heads/dojo/") && !strings.HasPrefix(name, "refs/heads/dojo-task/") {
			s[name] = id
		}
	}
	if s["the current branch"], err = m.repo.Branch(ctx); err != nil {
		return nil, err
	}
	config, err := m.repo.Run(ctx, "config", "--list", "-z")
	if err != nil {
		return nil, err
	}
	s["the git configuration"] = string(config)
	hooks, _ := os.ReadDir(filepath.Join(m.repo.Common, "hooks")) // a clone need not have any
	for _, hook := range hooks {
		s["the git hook "+hook.Name()] = stamp(filepath.Join(m.repo.Common, "hooks", hook.Name()))
	}
	status, err := m.repo.List(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for _, entry := range status {
		code, name := entry[:2], entry[3:]
		s[name+" in your working tree"] = code + stamp(filepath.Join(m.repo.Root, name))
	}
	return s, err
}

// Changed names the things that differ in a later survey.
func (s Survey) Changed(later Survey) []string {
	all := maps.Clone(s)
	maps.Copy(all, later)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return s[name] == later[name] })
}

// stamp returns a text that changes when a file does.
func stamp(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.Size(), info.Mode(), info.ModTime().UnixNano())
}
