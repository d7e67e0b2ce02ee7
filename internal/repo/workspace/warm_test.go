package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestCheckoutsLieWhereTestsDoNotMind(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	shared, open, link := dir+"/shared", dir+"/open", dir+"/link"
	for _, err := range []error{os.Mkdir(open, 0o700), os.Chmod(open, 0o777), os.Symlink(shared, link)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ state, shared, want string }{
		{dir + "/plain", shared, dir + "/plain"},
		{dir + "/.local/state", shared, shared},
		{dir + "/Application Support", shared, shared},
		{dir + "/.local/state", open, dir + "/.local/state"},
		{dir + "/.local/state", link, dir + "/.local/state"},
	} {
		places, err := findPlaces(c.state, c.shared)
		if err != nil || places.Checkouts != c.want || (places.Flaw == "") != (c.shared == shared) {
			t.Errorf("%+v: got %+v, %v", c, places, err)
		}
	}
}

func TestWarmCheckoutsAreBounded(t *testing.T) {
	state, now := t.TempDir(), time.Now()
	leave := func(size int64, age time.Duration) (*gittest.Repo, *Manager, string) {
		repo := gittest.New(t)
		m := NewManager(repo.Repo, state, toolchain.Set{})
		c, err := m.Reopen(t.Context(), "verify", repo.Commit(gittest.Files{"a": "a"}), Recipe{})
		if err == nil {
			err = c.Close(t.Context(), size)
		}
		if err == nil {
			err = os.Chtimes(warmFile(c.Path), time.Time{}, now.Add(-age))
		}
		if err != nil {
			t.Fatal(err)
		}
		return repo, m, c.Path
	}
	repo, m, newest := leave(60, 0)
	_, _, overflows := leave(60, time.Hour)
	_, _, fits := leave(30, 2*time.Hour)
	_, _, idle := leave(1, MaxIdle+time.Hour)
	gone, _, orphan := leave(1, 0)
	busy, other, inUse := leave(1000, 0)
	c, err := other.Reopen(t.Context(), "verify", busy.Git("rev-parse", "HEAD"), Recipe{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Remove(t.Context()) //nolint:errcheck // The test is over by then.
	if err := os.RemoveAll(gone.Root); err != nil {
		t.Fatal(err)
	}

	if err := m.Sweep(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if err := m.Bound(100, now); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{newest: true, overflows: false, fits: true, idle: false, orphan: false, inUse: true} {
		if left, _ := filepath.Glob(path + "*"); (len(left) > 0) != want {
			t.Errorf("%s: %q is left", path, left)
		}
	}
	if size := Size(m.Warm()); size != 90 {
		t.Errorf("they take %d bytes", size)
	}
	if listed := repo.Git("worktree", "list"); strings.Contains(listed, "dojo-") {
		t.Errorf("git knows of a warm checkout:\n%s", listed)
	}
}
