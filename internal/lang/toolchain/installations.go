package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/sandbox"
)

// managed returns the folders in which version managers keep the user's programs.
func (s Set) managed(env Environment) []string {
	found := []string{env.Path("MISE_DATA_DIR", env.DataHome(), "mise"), env.Path("ASDF_DATA_DIR", env.Home(), ".asdf")}
	for _, t := range s {
		if t.Installations != nil {
			found = append(found, t.Installations(env)...)
		}
	}
	return found
}

// installations returns the folders of the programs that the PATH leads to.
func installations(env Environment) []string {
	found := []string{filepath.Join(env.Home(), ".local/lib")}
	seen := map[string]bool{}
	for queue := filepath.SplitList(env.Get("PATH")); len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		if seen[dir] || !filepath.IsAbs(dir) || slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}, dir) {
			continue
		}
		seen[dir] = true
		found = append(found, dir, installationOf(dir))
		entries, _ := os.ReadDir(dir) // nothing can be found in it then
		for _, entry := range entries {
			if entry.Type()&os.ModeSymlink == 0 {
				continue
			}
			link := filepath.Join(dir, entry.Name())
			target, err := filepath.EvalSymlinks(link)
			if err != nil || filepath.Dir(target) == dir || sandbox.Within(target, "/usr") {
				continue
			}
			found = append(append(found, link), Program(target)...)
			// The programs of a virtualenv lead on to its Python.
			if exists(filepath.Join(target, "../../pyvenv.cfg")) {
				queue = append(queue, filepath.Dir(target))
			}
		}
	}
	return found
}

// Program returns what has to be readable for the program or script at a path to run.
func Program(path string) []string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	if packages, _, ok := strings.Cut(target, "/node_modules/"); ok {
		return []string{path, packages + "/node_modules"}
	}
	if dir := filepath.Dir(target); filepath.Base(dir) == "bin" {
		return []string{path, installationOf(dir)}
	}
	return []string{path}
}

// installationOf returns the whole of what a folder of programs belongs to, or else the folder. A project, or
// ~/.local, may have such a folder too, beside much that no program needs.
func installationOf(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	parent := filepath.Dir(dir)
	has := func(name string) bool { return exists(filepath.Join(parent, name)) }
	isPrefix := filepath.Base(dir) == "bin" && (has("lib") || has("libexec") || has("pkg/tool"))
	switch {
	case filepath.Base(dir) == "shims", filepath.Base(parent) == "node_modules":
		return parent
	case isPrefix && filepath.Base(parent) != ".local" && !has(".git"):
		return parent
	}
	return dir
}
