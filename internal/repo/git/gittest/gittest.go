// Package gittest makes real git repositories for tests, cut off from the
// configuration of the machine that runs them.
package gittest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/repo/git"
)

// Files maps slash-separated paths to their content.
type Files map[string]string

// A Repo is a repository in a temporary directory. Its methods end the test on an error.
type Repo struct {
	*git.Repo
	tb testing.TB
}

// New makes a repository on the branch main, with an identity and no commits.
func New(tb testing.TB) *Repo {
	tb.Helper()
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + tb.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	repo, err := git.Init(tb.Context(), tb.TempDir(), env)
	if err != nil {
		tb.Fatal(err)
	}
	r := &Repo{repo, tb}
	r.Git("config", "user.name", "Test")
	r.Git("config", "user.email", "test@example.com")
	return r
}

// Git runs git and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.tb.Helper()
	out, err := r.Run(r.tb.Context(), args...)
	if err != nil {
		r.tb.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}

// Write puts files in the working tree.
func (r *Repo) Write(files Files) {
	r.tb.Helper()
	for name, content := range files {
		path := filepath.Join(r.Root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			r.tb.Fatal(err)
		}
	}
}

// Commit writes files, removes the given paths, commits the whole working tree
// and returns the commit.
func (r *Repo) Commit(files Files, remove ...string) string {
	r.tb.Helper()
	for _, name := range remove {
		if err := os.RemoveAll(filepath.Join(r.Root, name)); err != nil {
			r.tb.Fatal(err)
		}
	}
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", "Change files")
	return r.Git("rev-parse", "HEAD")
}
