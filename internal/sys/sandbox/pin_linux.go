package sandbox

import (
	"os"
	"path/filepath"
	"slices"
)

// pinned returns the layout with its hidden files safe from being replaced. Linux drops a mount over a file when
// another is renamed into its place, which is how git and editors save. So a readable folder that holds such
// a file becomes a closed one, into which its other entries are mounted. read is the policy's list.
func (l layout) pinned(read []string) layout {
	byPath := map[string]rule{}
	for _, r := range l.Rules {
		byPath[r.Path] = r
	}
	for _, r := range l.Rules {
		dir := filepath.Dir(r.Path)
		hidesFile := r.IsFile && (r.Access == closed || r.Access == replaced)
		if !hidesFile || !l.isOpenedToRead(dir, read) {
			continue
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			continue // the mount over the file is all that can be done
		}
		byPath[dir] = rule{Path: dir, Access: closed}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if _, hasRule := byPath[path]; hasRule {
				continue
			}
			// A link stays a link, since a mount of it would open whatever it leads to.
			if target, err := os.Readlink(path); err == nil {
				l.Links[path] = target
			} else {
				byPath[path] = rule{Path: path, Access: readable, IsFile: !entry.IsDir()}
			}
		}
	}
	l.Rules = outermostFirst(byPath)
	return l
}

// isOpenedToRead reports whether a folder is readable, and lies in one of some paths.
// The system's own folders do not, and have too many entries to mount one by one.
func (l layout) isOpenedToRead(dir string, read []string) bool {
	if around := l.ruleFor(dir); around.Path != "" {
		return around.Access == readable
	}
	return slices.ContainsFunc(read, func(path string) bool { return filepath.IsAbs(path) && Within(dir, path) && path != "/" })
}
