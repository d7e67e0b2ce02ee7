package capability

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/repo/tree"
)

// A site is where a check ran, which its paths are read against.
type site struct {
	// root is the checkout, files what its commit holds, and dir the check's folder in it.
	root  string
	files *tree.Tree
	dir   string
}

// relative returns a path, as a program in the folder from would mean it, as one from the root. The root itself is "".
func (s site) relative(from, name string) (_ string, inside bool) {
	if name == "" {
		return "", true
	}
	if !filepath.IsAbs(from) {
		from = filepath.Join(s.root, from)
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(from, name)
	}
	// A tool may print the path that links lead to.
	resolved, _ := filepath.EvalSymlinks(s.root)
	for _, root := range []string{s.root, resolved} {
		switch rel, err := filepath.Rel(root, name); {
		case err != nil:
		case rel == ".":
			return "", true
		case filepath.IsLocal(rel):
			return rel, true
		}
	}
	return "", false
}

// place returns the path of a problem's file from the root, and whether the commit holds that. It is an error if the checkout has no such file.
func (s site) place(p problem) (name string, tracked bool, err error) {
	var untracked string
	for _, from := range []string{p.from, s.dir} {
		name, inside := s.relative(from, p.Path)
		if from == "" || !inside {
			continue
		}
		if name == "" || s.files.Has(name) || s.files.IsDir(name) {
			return name, true, nil
		}
		if _, err := os.Lstat(filepath.Join(s.root, name)); err == nil && untracked == "" {
			untracked = name
		}
	}
	if untracked != "" {
		return untracked, false, nil
	}
	return "", false, fmt.Errorf("it reports on %q, which is no file of the checkout: %s\n"+
		"If its paths start from a subfolder, set `dir` to that in its capability.toml", p.Path, p)
}
