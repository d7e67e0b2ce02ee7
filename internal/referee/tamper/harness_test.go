package tamper_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dojo/dojo/internal/git"
	"github.com/dojo/dojo/internal/git/gittest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/tree"
	"github.com/dojo/dojo/internal/workspace"
)

// newReferee returns a referee with the given gates and verify commands.
func newReferee(t *testing.T, repo *gittest.Repo, commands []string, gates ...referee.Gate) *referee.Referee {
	t.Helper()
	// The commands need the toolchains and build caches of whoever runs the tests.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	own := repo.WithEnv(append(env, "GIT_CONFIG_GLOBAL="+os.DevNull)...)
	r := &referee.Referee{Repo: own, Trees: tree.NewSource(own), Gates: gates}
	t.Cleanup(func() { _ = r.Trees.Close() })
	r.Config.Verify.Commands = commands
	r.Bench = &referee.Bench{Repo: own, Workspaces: workspace.NewManager(own, t.TempDir()), Recipe: workspace.Recipe{Timeout: 5 * time.Minute}}
	return r
}

// headers reads the "key: value" lines of an archive's comment.
func headers(archive *txtar.Archive) map[string]string {
	found := map[string]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		found[key] = value
	}
	return found
}

// filesUnder returns the files of an archive whose names have a prefix, without it.
func filesUnder(archive *txtar.Archive, prefix string) gittest.Files {
	files := gittest.Files{}
	for _, f := range archive.Files {
		if name, ok := strings.CutPrefix(f.Name, prefix); ok {
			files[name] = string(f.Data)
		}
	}
	return files
}

// commitOn commits the difference between two sets of files on a commit that holds the first.
func commitOn(t *testing.T, repo *gittest.Repo, base string, before, after gittest.Files) string {
	t.Helper()
	var entries []git.Entry
	for name := range before {
		if _, kept := after[name]; !kept {
			entries = append(entries, git.Entry{Path: name, Mode: git.ModeAbsent, Object: strings.Repeat("0", len(base))})
		}
	}
	for name, content := range after {
		if old, ok := before[name]; !ok || old != content {
			blob, err := repo.WriteBlob(t.Context(), []byte(content))
			if err != nil {
				t.Fatal(err)
			}
			entries = append(entries, git.Entry{Path: name, Mode: git.ModeFile, Object: blob})
		}
	}
	edited, err := repo.EditTree(t.Context(), base, entries)
	if err != nil || len(entries) == 0 {
		t.Fatalf("making %d changes: %v", len(entries), err)
	}
	return repo.Git("commit-tree", "-p", base, "-m", "Change files", edited)
}
