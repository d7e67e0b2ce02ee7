package tamper_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
)

// newReferee returns a referee with the given gates and verify commands.
func newReferee(t *testing.T, repo *gittest.Repo, commands []string, gates ...referee.Gate) *referee.Referee {
	t.Helper()
	// The commands need the toolchains and build caches of whoever runs the tests.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	own := repo.WithEnv(append(env, "GIT_CONFIG_GLOBAL="+os.DevNull)...)
	trees, workspaces := tree.NewSource(own), workspace.NewManager(own, t.TempDir(), app.Toolchains())
	t.Cleanup(func() { _ = trees.Close() })
	cfg := config.Default()
	cfg.Work.Confine = false
	return referee.New(referee.Deps{
		Repo: own, Trees: trees, Workspaces: workspaces, Checks: check.NewSet(nil, config.Check{}),
		Lab:        lab.New(lab.Deps{Repo: own, Trees: trees, Workspaces: workspaces, Toolchains: app.Toolchains(), Config: cfg}),
		Toolchains: app.Toolchains(), Verify: config.Verify{Commands: commands}, Gates: gates,
	})
}
