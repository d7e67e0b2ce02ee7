package tree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/repo/git/gittest"
)

// session stands for one process: it uses the working tree through the cache, and saves.
func session(t *testing.T, repo *gittest.Repo, use func(*Tree)) {
	t.Helper()
	s := NewCachedSource(repo.Repo)
	working := must(s.Working(t.Context()))
	use(working)
	if err := errors.Join(s.Save(working), s.Close()); err != nil {
		t.Error(err)
	}
}

// derived checks a fact about each file, and returns the contents from which it had to be computed.
func derived(t *testing.T, working *Tree, names ...string) (computed []string) {
	t.Helper()
	for _, name := range names {
		got := must(Derive(t.Context(), working, name, "upper", func(src []byte) (string, error) {
			computed = append(computed, string(src))
			return strings.ToUpper(string(src)), nil
		}))
		if want := strings.ToUpper(string(must(working.Read(t.Context(), name)))); got != want {
			t.Errorf("%s gave %q, want %q", name, got, want)
		}
	}
	return computed
}

func wantComputed(t *testing.T, repo *gittest.Repo, names string, want ...string) {
	t.Helper()
	session(t, repo, func(working *Tree) {
		if diff := cmp.Diff(want, derived(t, working, strings.Fields(names)...)); diff != "" {
			t.Errorf("computed (-want +got):\n%s", diff)
		}
	})
}

func cacheFiles(repo *gittest.Repo) []string {
	return must(filepath.Glob(filepath.Join(repo.Common, "dojo", "cache", "*")))
}

func TestCacheFollowsContentThroughEditsCommitsAndRenames(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"a": "one", "b": "two"})
	wantComputed(t, repo, "a b", "one", "two")
	wantComputed(t, repo, "a b")
	repo.Write(files{"a": "new"})
	wantComputed(t, repo, "a", "new")
	repo.Commit(files{"c": "two"}, "b")
	wantComputed(t, repo, "a c")
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"a": "one"})
	wantComputed(t, repo, "a", "one")
	for _, damage := range []func(string) string{
		func(string) string { return "" },
		func(data string) string { return data[:len(data)/2] },
		func(data string) string { return strings.Replace(data, "ONE", "OWE", 1) },
	} {
		for _, name := range cacheFiles(repo) {
			must(0, os.WriteFile(name, []byte(damage(string(must(os.ReadFile(name))))), 0o644))
		}
		wantComputed(t, repo, "a", "one")
		wantComputed(t, repo, "a")
	}
}

func TestAnotherBuildsCacheIsIgnoredAndRemoved(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"a": "one"})
	session(t, repo, func(working *Tree) {
		working.source.cache.version = "other-"
		derived(t, working, "a")
	})
	wantComputed(t, repo, "a", "one")
	if left := cacheFiles(repo); slices.ContainsFunc(left, func(name string) bool { return strings.HasPrefix(filepath.Base(name), "other-") }) {
		t.Errorf("left %q", left)
	}
}

func TestCacheStopsGrowing(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"a": "one", "idle": "two"})
	wantComputed(t, repo, "idle", "two")
	var sizes [16]int64
	for i := range sizes {
		repo.Write(files{"a": fmt.Sprint(100 + i)})
		wantComputed(t, repo, "a", fmt.Sprint(100+i))
		for _, name := range cacheFiles(repo) {
			sizes[i] += must(os.Stat(name)).Size()
		}
	}
	if sizes[12] != sizes[15] {
		t.Errorf("sizes %v", sizes)
	}
	wantComputed(t, repo, "idle")
}

func TestCacheSurvivesConcurrentWriters(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"a": "one", "b": "two", "c": "three", "d": "four"})
	var writers sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		writers.Go(func() {
			for range 3 {
				s := NewCachedSource(repo.Repo)
				working := must(s.Working(t.Context()))
				derived(t, working, name)
				_ = errors.Join(s.Save(working), s.Close()) // a writer may lose to another
			}
		})
	}
	writers.Wait()
	session(t, repo, func(working *Tree) { derived(t, working, "a", "b", "c", "d") })
	wantComputed(t, repo, "a b c d")
}

func TestFactWithUnexportedFieldsIsNeverHalfRestored(t *testing.T) {
	type half struct{ Shown, hidden int }
	repo := gittest.New(t)
	repo.Commit(files{"a": "one"})
	for range 2 {
		session(t, repo, func(working *Tree) {
			got := must(Derive(t.Context(), working, "a", "half", func([]byte) ([]half, error) { return []half{{1, 2}}, nil }))
			if !slices.Equal(got, []half{{1, 2}}) {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestCachedHistoryIsExtendedAcrossMergesAndBranches(t *testing.T) {
	repo := gittest.New(t)
	root := repo.Commit(files{"a.md": "0", "b.md": "0", "c.go": "0"})
	repo.Commit(files{"a.md": "1"})
	repo.Git("branch", "side")
	steps := []func(){
		func() { repo.Commit(files{"a.md": "2"}) },
		func() { repo.Git("switch", "--quiet", "side"); repo.Commit(files{"b.md": "1"}, "c.go") },
		func() { repo.Git("merge", "--quiet", "--no-edit", "main") },
		func() { repo.Git("switch", "--quiet", "main") },
		func() { repo.Git("merge", "--quiet", "--ff-only", "side") },
		func() { repo.Git("reset", "--quiet", "--hard", "HEAD^") },
	}
	id := repo.Git("rev-parse", root+"^{tree}")
	first := filepath.Join(repo.Common, "objects", id[:2], id[2:])
	session(t, repo, func(working *Tree) { must(working.History(t.Context())) })
	for i, step := range steps {
		step()
		fresh := must(must(newSource(t, repo).Working(t.Context())).History(t.Context()))
		// Without its first tree the history cannot be read again from the start.
		must(0, os.Rename(first, first+"~"))
		session(t, repo, func(working *Tree) {
			if diff := cmp.Diff(fresh.log, must(working.History(t.Context())).log); diff != "" {
				t.Errorf("step %d (-fresh +cached):\n%s", i, diff)
			}
		})
		must(0, os.Rename(first+"~", first))
	}
}

func TestCachedRevisionsAreExtended(t *testing.T) {
	repo := gittest.New(t)
	id := repo.Git("rev-parse", repo.Commit(files{"a": "0"})+"^{tree}")
	repo.Commit(files{"a": "1"})
	session(t, repo, func(working *Tree) { must(working.Revisions(t.Context(), 0, "a")) })
	repo.Commit(files{"a": "2"})
	want := must(must(newSource(t, repo).Working(t.Context())).Revisions(t.Context(), 0, "a"))
	must(0, os.Remove(filepath.Join(repo.Common, "objects", id[:2], id[2:])))
	session(t, repo, func(working *Tree) {
		if diff := cmp.Diff(want, must(working.Revisions(t.Context(), 0, "a"))); diff != "" || len(want) != 3 {
			t.Errorf("%d revisions (-fresh +cached):\n%s", len(want), diff)
		}
	})
}

func TestFileOnDiskIsNotTakenForABlobThatItDiffersFrom(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"a": "one"})
	repo.Git("update-index", "--assume-unchanged", "a")
	repo.Write(files{"a": "two"})
	wantComputed(t, repo, "a", "one")
}

func TestDeriveRefusesWhatNobodyWrote(t *testing.T) {
	cases := []struct {
		content string
		want    error
	}{
		{"a\x00b", errBinary},
		{strings.Repeat("a=b;", 10000), errMinified},
		{strings.Repeat("f(\n", 2000), errNested},
		{strings.Repeat("> ", 2000), errNested},
		{strings.Repeat("- ", 2000), errNested},
		{strings.Repeat("-", 2000) + strings.Repeat("f(x)\n", 9000), nil},
	}
	repo := gittest.New(t)
	for i, c := range cases {
		repo.Write(files{fmt.Sprint(i): c.content})
	}
	working := must(newSource(t, repo).Working(t.Context()))
	for i, c := range cases {
		_, err := Derive(t.Context(), working, fmt.Sprint(i), "size", func(src []byte) (int, error) { return len(src), nil })
		if !errors.Is(err, c.want) || Unreadable(err) != (c.want != nil) {
			t.Errorf("%.20q: got %v, want %v", c.content, err, c.want)
		}
	}
}
