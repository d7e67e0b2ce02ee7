package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestAReviewCheckoutWithAnyChangeIsKept(t *testing.T) {
	for name, c := range map[string]struct {
		written       gittest.Files
		earlier, kept bool
	}{
		"nothing":                    {},
		"the same content again":     {written: named("a.py")},
		"caches":                     {written: named("__pycache__/a.pyc .pytest_cache/CACHEDIR.TAG")},
		"a new ignored file":         {written: named("dev.sqlite"), kept: true},
		"an ignored file":            {written: gittest.Files{".env": "KEY=mine"}, kept: true},
		"an installed file":          {written: gittest.Files{"node_modules/a/a.js": "patched"}, kept: true},
		"a file that set-up made":    {written: gittest.Files{"made.txt": "mine"}, kept: true},
		"a file that set-up rewrote": {written: gittest.Files{"b.py": "mine"}, kept: true},
		"under an earlier release":   {written: named("dev.sqlite"), earlier: true, kept: true},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.Write(named("a.py b.py"))
			commit := repo.Commit(gittest.Files{".gitignore": ".env\n*.sqlite\nnode_modules\n__pycache__\n.pytest_cache\n"})
			m := NewManager(repo.Repo, t.TempDir(), toolchain.Set{})
			path, err := m.OpenReview(t.Context(), "task", commit, Recipe{}, func(checkout *Checkout) error {
				put(t, checkout.Path, named(".env made.txt node_modules/a/a.js"))
				put(t, checkout.Path, gittest.Files{"b.py": "set up"})
				return nil
			})
			check(t, err)
			if c.earlier {
				check(t, os.Remove(fingerprintFile(path)))
			}
			put(t, path, c.written)
			if err := m.RemoveReview(t.Context(), "task"); exists(path) != c.kept || (err != nil) != c.kept {
				t.Errorf("kept: %v, %v", exists(path), err)
			}
		})
	}
}

func TestAKeptReviewCheckoutIsOpenedAsItIs(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit(named("a.py"))
	m := NewManager(repo.Repo, t.TempDir(), toolchain.Set{})
	open := func() string {
		path, err := m.OpenReview(t.Context(), "task", commit, Recipe{}, func(*Checkout) error { return nil })
		check(t, err)
		return path
	}
	path := open()
	put(t, path, named("mine.py"))
	if err := m.RemoveReview(t.Context(), "task"); err == nil {
		t.Fatal("it was not kept")
	}
	if again := open(); again != path || !exists(filepath.Join(path, "mine.py")) {
		t.Errorf("opened %s, and the person's file is not there", again)
	}
}

func TestASecondOpeningOfAReviewWaitsForTheFirst(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit(named("a.py"))
	m := NewManager(repo.Repo, t.TempDir(), toolchain.Set{})
	waiting := make(chan struct{})
	ctx := TellWaits(t.Context(), func(string) { close(waiting) })
	var second sync.WaitGroup
	var again string
	var secondErr error
	path, err := m.OpenReview(t.Context(), "task", commit, Recipe{}, func(*Checkout) error {
		second.Go(func() {
			again, secondErr = m.OpenReview(ctx, "task", commit, Recipe{}, func(*Checkout) error { return errors.New("prepared twice") })
		})
		<-waiting
		return nil
	})
	second.Wait()
	check(t, errors.Join(err, secondErr))
	if again != path {
		t.Errorf("opened %s and %s", path, again)
	}
}
