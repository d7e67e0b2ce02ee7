package tamper_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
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
