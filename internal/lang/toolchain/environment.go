package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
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
	return e.xdgConfig()
}

// DataHome returns the folder in which programs keep their data.
func (e Environment) DataHome() string { return e.Path("XDG_DATA_HOME", e.Home(), ".local/share") }

// generalFolders returns a test of whether a path is, or holds, the home folder or another that all of the user's programs
// keep their files in. No setting of one tool may open such a folder.
func (e Environment) generalFolders() func(path string) bool {
	folders := []string{e.xdgConfig(), e.ConfigHome(), e.DataHome(), e.CacheHome(), e.Get("XDG_STATE_HOME")}
	for _, home := range sandbox.Homes(e) {
		folders = append(folders, Under(home, ".", ".config", ".cache", ".local/share", ".local/state")...)
	}
	for _, folder := range folders {
		folders = append(folders, realPath(folder))
	}
	return func(path string) bool {
		path = realPath(path)
		return filepath.IsAbs(path) && slices.ContainsFunc(folders, func(folder string) bool { return sandbox.Within(folder, path) })
	}
}

// realPath returns a path without symbolic links, if it exists.
func realPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, filepath.Clean(path))
}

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
	// mise trusts a repository's settings by their path, and the user has trusted its commands.
	if env.Has("mise") {
		env = append(env, "MISE_TRUSTED_CONFIG_PATHS="+checkout)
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
		installed := err == nil || s.IsInstalled(rest)
		if !inside || programs && !installed {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, ":")
}

// UserSettings returns those of every toolchain, and of the version managers that serve several.
func (s Set) UserSettings(env Environment) []string {
	mise := env.Path("MISE_CONFIG_DIR", env.xdgConfig(), "mise")
	general := []string{
		filepath.Join(env.Home(), ".tool-versions"), env.Path("ASDF_CONFIG_FILE", env.Home(), ".asdfrc"),
		env.Path("MISE_GLOBAL_CONFIG_FILE", mise, "config.toml"), filepath.Join(mise, "settings.toml"),
	}
	return append(general, s.All(func(t Toolchain) []string { return t.UserSettings(env) })...)
}

func (e Environment) xdgConfig() string { return e.Path("XDG_CONFIG_HOME", e.Home(), ".config") }

// Under joins each name to a folder.
func Under(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}
