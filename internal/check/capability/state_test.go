package capability

import (
	"testing"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
)

func TestTheBreakerClosesWithTimeOrAChange(t *testing.T) {
	repo := gittest.New(t)
	const manifest = "[[check]]\ncommand = ['echo']\nformat = 'signal'\n"
	head := repo.Commit(gittest.Files{Dir + "/a/capability.toml": manifest})
	trees, workspaces, now := tree.NewSource(repo.Repo), workspace.NewManager(repo.Repo, t.TempDir(), toolchain.Set{}), time.Now()
	defer trees.Close()
	// fail runs the check after a wait, as a new process would, and reports whether its breaker is then open.
	fail := func(wait time.Duration) bool {
		now = now.Add(wait)
		all, err := FromDisk(repo.Root)
		if err != nil {
			t.Fatal(err)
		}
		set, err := NewSet(t.Context(), Deps{
			Repo: repo.Repo, Trees: trees, Workspaces: workspaces,
			Lab:   lab.New(lab.Deps{Repo: repo.Repo, Trees: trees, Workspaces: workspaces, Toolchains: nil, Config: config.Default()}),
			Trust: trust.Store{Everything: true}, Config: config.Config{}, Now: func() time.Time { return now },
		}, all)
		if err != nil {
			t.Fatal(err)
		}
		files, err := trees.Commit(t.Context(), head)
		if err != nil {
			t.Fatal(err)
		}
		checks := check.NewSet(set.Rules(), config.Check{})
		scan, err := checks.Scan(t.Context(), files, checks.ForScan(), check.ScanOptions{})
		if err != nil || scan.Fault() == nil || scan.Record(t.Context()) != nil {
			t.Fatal(err, scan.Fault())
		}
		state := set.List()[0].State
		return state.Open && state.OpenUntil.Equal(now.Add(time.Hour))
	}
	if fail(0) || fail(25*time.Hour) || fail(time.Hour) || !fail(time.Hour) {
		t.Error("it opens at the third failure within 24 hours, and no sooner")
	}
	if fail(59*time.Minute) || !fail(2*time.Minute) {
		t.Error("the check is left alone for an hour, and then tried again")
	}
	if repo.Write(gittest.Files{Dir + "/a/capability.toml": manifest + "\n"}); fail(0) {
		t.Error("a changed check starts afresh")
	}
}
