package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A cache is where a family of tools keeps what it downloads and builds.
type cache struct {
	tools, dirs, files []string
}

// Caches returns the build and package caches that a confined command needs to
// write. A confined command cannot create one, so Caches creates those of the
// tools on env's PATH. It leaves out any that holds the home directory or a
// directory on the PATH, and the tools' own settings and programs.
func Caches(env []string) []string {
	home := Getenv(env, "HOME")
	guarded := append(filepath.SplitList(Getenv(env, "PATH")), home)
	unsafe := func(path string) bool {
		return !filepath.IsAbs(path) || slices.ContainsFunc(guarded, func(dir string) bool {
			rel, err := filepath.Rel(path, dir)
			return err == nil && filepath.IsLocal(rel)
		})
	}
	installed := func(tool string) bool {
		_, err := LookPath(tool, env)
		return err == nil
	}
	paths := []string{}
	for _, c := range knownCaches(env, home) {
		dirs, files := slices.DeleteFunc(c.dirs, unsafe), slices.DeleteFunc(c.files, unsafe)
		if c.tools == nil || slices.ContainsFunc(c.tools, installed) {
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

func knownCaches(env []string, home string) []cache {
	// at is the variable's value, or else the default path.
	at := func(variable string, path ...string) string {
		return cmp.Or(Getenv(env, variable), filepath.Join(path...))
	}
	under := func(dir string, names ...string) []string {
		for i, name := range names {
			names[i] = filepath.Join(dir, name)
		}
		return names
	}
	user, config := at("XDG_CACHE_HOME", home, ".cache"), at("XDG_CONFIG_HOME", home, ".config")
	if runtime.GOOS == "darwin" {
		user, config = filepath.Join(home, "Library/Caches"), filepath.Join(home, "Library/Application Support")
	}
	// What `go env -w` saved ranks below the environment.
	saved, _ := os.ReadFile(at("GOENV", config, "go/env"))
	env = append(strings.Split(string(saved), "\n"), env...)
	gopath, _, _ := strings.Cut(at("GOPATH", home, "go"), ":")
	cargo := at("CARGO_HOME", home, ".cargo")

	return []cache{
		{dirs: []string{user}},
		{tools: []string{"go"}, dirs: []string{
			at("GOCACHE", user, "go-build"), at("GOMODCACHE", gopath, "pkg/mod"), filepath.Join(gopath, "pkg/sumdb"),
			at("GOTMPDIR"), at("GOLANGCI_LINT_CACHE"),
		}},
		{tools: []string{"npm"}, dirs: []string{at("npm_config_cache", at("NPM_CONFIG_CACHE", home, ".npm")), at("COREPACK_HOME")}},
		{tools: []string{"pnpm"}, dirs: []string{
			at("npm_config_store_dir", at("PNPM_HOME", at("XDG_DATA_HOME", home, ".local/share"), "pnpm"), "store"),
		}},
		{tools: []string{"yarn"}, dirs: []string{at("YARN_CACHE_FOLDER", user, "yarn"), at("YARN_GLOBAL_FOLDER", home, ".yarn/berry")}},
		{tools: []string{"bun"}, dirs: []string{at("BUN_INSTALL_CACHE_DIR", home, ".bun/install/cache")}},
		{tools: []string{"python3", "pip"}, dirs: []string{at("PIP_CACHE_DIR", user, "pip"), at("POETRY_CACHE_DIR")}},
		{tools: []string{"uv"}, dirs: []string{at("UV_CACHE_DIR", user, "uv")}},
		{
			tools: []string{"cargo"},
			dirs:  append(under(cargo, "registry", "git"), at("CARGO_TARGET_DIR")),
			files: under(cargo, ".package-cache", ".package-cache-mutate"),
		},
		// Maven and Gradle often come as wrappers in the repository.
		{tools: []string{"java"}, dirs: slices.Concat(
			under(at("MAVEN_USER_HOME", home, ".m2"), "repository", "wrapper"),
			under(at("GRADLE_USER_HOME", home, ".gradle"), "caches", "wrapper", "daemon", "native", "jdks", "notifications", "workers", ".tmp"),
		)},
		{tools: []string{"ccache", "sccache"}, dirs: []string{at("CCACHE_DIR"), at("SCCACHE_DIR")}},
	}
}
