package toolchain

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A Cache is where some programs keep what they download and build.
type Cache struct {
	// It is created if one of Programs is on the PATH.
	Programs, Dirs []string
	// LockFiles and LockDirs are the locks of those programs. They hold nothing.
	LockFiles, LockDirs []string
}

// Caches returns the folders of the build and package caches, and their locks. A confined command cannot create one, so Caches
// creates those of the programs on the PATH. It leaves out any that holds other programs' files, or a folder on the PATH.
func (s Set) Caches(variables []string) (dirs, locks []string) {
	env := Environment(variables)
	guarded := filepath.SplitList(env.Get("PATH"))
	isGeneral := env.generalFolders()
	unsafe := func(path string) bool {
		holds := func(dir string) bool { return sandbox.Within(dir, filepath.Clean(path)) }
		return !filepath.IsAbs(path) || isGeneral(path) || slices.ContainsFunc(guarded, holds)
	}
	general := Under(env.CacheHome(), "ccache", "sccache", "pre-commit", "mise")
	caches := []Cache{{Dirs: append(general, env.Get("CCACHE_DIR"), env.Get("SCCACHE_DIR"))}}
	for _, t := range s {
		caches = append(caches, t.Caches(env)...)
	}
	for _, c := range caches {
		c.Dirs = slices.DeleteFunc(c.Dirs, unsafe)
		c.LockDirs = slices.DeleteFunc(c.LockDirs, unsafe)
		c.LockFiles = slices.DeleteFunc(c.LockFiles, unsafe)
		if slices.ContainsFunc(c.Programs, env.Has) {
			c.create()
		}
		dirs = append(dirs, c.Dirs...)
		locks = slices.Concat(locks, c.LockDirs, c.LockFiles)
	}
	return existing(dirs), existing(locks)
}

// create ignores failures: a tool could not write there unconfined either.
func (c Cache) create() {
	for _, dir := range slices.Concat(c.Dirs, c.LockDirs) {
		_ = os.MkdirAll(dir, 0o700)
	}
	for _, name := range c.LockFiles {
		if f, err := os.OpenFile(name, os.O_CREATE, 0o600); err == nil {
			_ = f.Close()
		}
	}
}

func existing(paths []string) []string {
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return !exists(path) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
