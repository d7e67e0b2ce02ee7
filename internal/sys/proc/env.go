package proc

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Getenv returns the value of the last entry of env with that name, or "".
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Without returns a copy of env that lacks the variables whose names match a
// pattern, in the syntax of [filepath.Match].
func Without(env []string, patterns ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return matches(entry, patterns) })
}

// Only returns the variables that [Without] leaves out.
func Only(env []string, patterns ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return !matches(entry, patterns) })
}

func matches(entry string, patterns []string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := filepath.Match(pattern, name)
		return ok
	})
}

// LookPath is [exec.LookPath] on the PATH of env. It passes over relative
// entries, through which a repository could supply the program.
func LookPath(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		if path, err := exec.LookPath(name); !errors.Is(err, fs.ErrNotExist) {
			return path, err
		}
		return "", exec.ErrNotFound
	}
	for _, dir := range filepath.SplitList(Getenv(env, "PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}
