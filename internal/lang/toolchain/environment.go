package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/proc"
)

// An Environment is the user's variables, as NAME=value.
type Environment []string

// Get returns the value of a variable, or "".
func (e Environment) Get(name string) string { return proc.Getenv(e, name) }

// Home returns the user's home folder.
func (e Environment) Home() string { return e.Get("HOME") }

// Path returns the value of a variable, or else a default path.
func (e Environment) Path(variable string, otherwise ...string) string {
	return cmp.Or(e.Get(variable), filepath.Join(otherwise...))
}

// CacheHome returns the folder in which the system has programs keep their caches.
func (e Environment) CacheHome() string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(e.Home(), "Library/Caches")
	}
	return e.Path("XDG_CACHE_HOME", e.Home(), ".cache")
}

// ConfigHome returns the folder in which the system has programs keep their settings.
func (e Environment) ConfigHome() string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(e.Home(), "Library/Application Support")
	}
	return e.Path("XDG_CONFIG_HOME", e.Home(), ".config")
}

// DataHome returns the folder in which programs keep their data.
func (e Environment) DataHome() string { return e.Path("XDG_DATA_HOME", e.Home(), ".local/share") }

// Has reports whether a program is on the PATH.
func (e Environment) Has(program string) bool {
	_, err := proc.LookPath(program, e)
	return err == nil
}

// Isolate returns the user's environment as it should be in a checkout. Without this, a tool could
// install into the user's virtualenv or build folder, or test their working tree, at own, in place of the checkout.
func (s Set) Isolate(variables []string, own, checkout string) []string {
	foreign := s.All(func(t Toolchain) []string { return t.Foreign })
	env := Environment(proc.Without(variables, append(foreign, RunnerVariable)...))
	// In a repository that holds the home folder, what lies in the tree is the user's tools and not the project.
	if home, _ := filepath.EvalSymlinks(env.Home()); !Within(home, own) {
		for _, name := range append(s.All(func(t Toolchain) []string { return t.SearchPaths }), "PATH") {
			if value := env.Get(name); value != "" {
				env = append(proc.Without(env, name), name+"="+s.redirect(value, own, checkout, name == "PATH"))
			}
		}
	}
	for _, t := range s {
		if t.Variables != nil {
			env = append(env, t.Variables(env)...)
		}
	}
	return env
}

// redirect points the folders of a search path that lie in the user's tree at the checkout's.
// A folder of programs stays as well, since git may not hold them, unless it belongs to an installation.
func (s Set) redirect(searchPath, own, checkout string, programs bool) string {
	var dirs []string
	for _, dir := range filepath.SplitList(searchPath) {
		resolved, _ := filepath.EvalSymlinks(dir)
		rest, inside := strings.CutPrefix(cmp.Or(resolved, dir)+"/", own+"/")
		if inside {
			dirs = append(dirs, filepath.Join(checkout, rest))
		}
		_, err := os.Stat(filepath.Join(dir, "../pyvenv.cfg"))
		if installed := err == nil || s.IsInstalled(rest); !inside || programs && !installed {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, ":")
}

// UserSettings returns those of every toolchain, and of the version managers that serve several.
func (s Set) UserSettings(env Environment) []string {
	general := Under(env.Home(), ".tool-versions", ".config/mise/config.toml")
	return append(general, s.All(func(t Toolchain) []string { return t.UserSettings(env) })...)
}

// A Cache is where some programs keep what they download and build. It is created if one of them is
// on the PATH, or if Programs is nil.
type Cache struct{ Programs, Dirs, Files []string }

// Under joins each name to a folder.
func Under(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// Caches returns the build and package caches that a confined command needs to write. A
// confined command cannot create one, so Caches creates those of the programs on the PATH.
// It leaves out any that holds the home folder or a folder on the PATH.
func (s Set) Caches(variables []string) []string {
	env := Environment(variables)
	guarded := append(filepath.SplitList(env.Get("PATH")), env.Home())
	unsafe := func(path string) bool {
		return !filepath.IsAbs(path) || slices.ContainsFunc(guarded, func(dir string) bool {
			rel, err := filepath.Rel(path, dir)
			return err == nil && filepath.IsLocal(rel)
		})
	}
	caches := []Cache{
		{Dirs: []string{env.CacheHome()}},
		{Programs: []string{"ccache", "sccache"}, Dirs: []string{env.Get("CCACHE_DIR"), env.Get("SCCACHE_DIR")}},
	}
	for _, t := range s {
		caches = append(caches, t.Caches(env)...)
	}
	paths := []string{}
	for _, c := range caches {
		dirs, files := slices.DeleteFunc(c.Dirs, unsafe), slices.DeleteFunc(c.Files, unsafe)
		if c.Programs == nil || slices.ContainsFunc(c.Programs, env.Has) {
			create(dirs, files)
		}
		paths = slices.Concat(paths, dirs, files)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
}

// create ignores failures: a tool could not write there unconfined either.
func create(dirs, files []string) {
	for _, dir := range dirs {
		_ = os.MkdirAll(dir, 0o700)
	}
	for _, name := range files {
		if f, err := os.OpenFile(name, os.O_CREATE, 0o600); err == nil {
			_ = f.Close()
		}
	}
}
