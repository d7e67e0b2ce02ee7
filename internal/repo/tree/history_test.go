package tree

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/repo/git/gittest"
)

const text = "one\ntwo\nthree\nfour\nfive\nsix\n"

func successorAt(t *testing.T, s *Source, commit, name string) string {
	t.Helper()
	return must(must(must(s.Commit(t.Context(), commit)).History(t.Context())).Successor(t.Context(), name)).To
}

func TestSuccessorFollowsRenamesThroughMerges(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"a b/é.go": text, "gone.go": "gone"})
	repo.Git("switch", "--quiet", "--create", "side")
	repo.Commit(files{"c/é.go": text + "seven\n"}, "a b", "gone.go")
	repo.Git("switch", "--quiet", "main")
	repo.Commit(files{"other": "x"})
	repo.Git("merge", "--quiet", "--no-edit", "side")
	head := repo.Commit(files{"d/c/é.go": text + "seven\n"}, "c")
	s := newSource(t, repo)
	for name, want := range map[string]string{"a b/é.go": "d/c/é.go", "a b": "d/c", "gone.go": "", "never.go": "", "other": ""} {
		if got := successorAt(t, s, head, name); got != want {
			t.Errorf("%s became %q, want %q", name, got, want)
		}
	}
}

func TestHistoryIsExtendedAndBranchesStayApart(t *testing.T) {
	repo := gittest.New(t)
	root := repo.Commit(files{"a.go": text})
	repo.Commit(files{"x": "x"})
	base := repo.Commit(files{"y": "y"})
	left := repo.Commit(files{"left.go": text}, "a.go")
	repo.Git("switch", "--quiet", "--detach", base)
	right := repo.Commit(files{"right.go": text}, "a.go")
	s := newSource(t, repo)
	successorAt(t, s, base, "a.go")

	// Without its first tree the history cannot be read again from the start.
	id := repo.Git("rev-parse", root+"^{tree}")
	if err := os.Remove(filepath.Join(repo.Common, "objects", id[:2], id[2:])); err != nil {
		t.Fatal(err)
	}
	for commit, want := range map[string]string{left: "left.go", right: "right.go", base: ""} {
		if got := successorAt(t, s, commit, "a.go"); got != want {
			t.Errorf("a.go became %q, want %q", got, want)
		}
	}
}

func TestStagedRenameIsHistoryAndUnstagedRemovalIsNot(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(files{"a.go": text, "c.go": "c"})
	repo.Git("mv", "a.go", "b.go")
	if err := os.Remove(filepath.Join(repo.Root, "c.go")); err != nil {
		t.Fatal(err)
	}
	history := must(must(newSource(t, repo).Working(t.Context())).History(t.Context()))
	if got := must(history.Successor(t.Context(), "a.go")); got != (Move{To: "b.go"}) {
		t.Errorf("got %+v", got)
	}
	if _, removed := history.Removal("c.go"); removed {
		t.Error("git still tracks c.go")
	}
}

func TestPartialCloneFetchesNothing(t *testing.T) {
	origin := gittest.New(t)
	old := origin.Commit(files{"edited.md": text, "same.md": "same"})
	head := origin.Commit(files{"edited2.md": text + "seven\n", "same2.md": "same"}, "edited.md", "same.md")
	clone := origin.Clone("--filter=blob:none", "--config=protocol.file.allow=always")
	objects := clone.Git("count-objects", "-v")

	s := newSource(t, clone)
	if got := successorAt(t, s, head, "same.md") + "," + successorAt(t, s, head, "edited.md"); got != "same2.md," {
		t.Errorf("successors: %s", got)
	}
	tip := must(s.Commit(t.Context(), head))
	removal, _ := must(tip.History(t.Context())).Removal("edited.md")
	if blob := must(tip.Version(t.Context(), removal.Old)); blob != nil {
		t.Errorf("read %q", blob)
	}
	if _, err := must(s.Commit(t.Context(), old)).Read(t.Context(), "edited.md"); !Unreadable(err) {
		t.Errorf("reading a missing blob: %v", err)
	}
	if got := clone.Git("count-objects", "-v"); got != objects {
		t.Errorf("objects went from\n%s\nto\n%s", objects, got)
	}
}

func TestSaysWhyThereIsNoHistory(t *testing.T) {
	origin := gittest.New(t)
	origin.Commit(files{"a/a": "a"})
	origin.Commit(files{"a/a": "b"})
	for want, repo := range map[error]*gittest.Repo{
		ErrNoCommits: gittest.New(t), ErrShallow: origin.Clone("--depth=1"), ErrTreeless: origin.Clone("--filter=tree:0"),
	} {
		_, err := must(newSource(t, repo).Working(t.Context())).History(t.Context())
		if !errors.Is(err, want) || !NoHistory(err) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestRemote(t *testing.T) {
	for url := range strings.FieldsSeq("https://user@github.com/acme/tool.git git@github.com:acme/tool.git ssh://git@github.com:22/acme/tool/") {
		origin := gittest.New(t)
		origin.Git("switch", "--quiet", "--create", "trunk")
		origin.Commit(files{"a": "a"})
		clone := origin.Clone()
		clone.Git("remote", "set-url", "origin", url)
		if got := must(must(newSource(t, clone).Working(t.Context())).Remote(t.Context())); got.Home != "github.com/acme/tool" || got.Branch != "trunk" {
			t.Errorf("%s: got %+v", url, got)
		}
	}
}
