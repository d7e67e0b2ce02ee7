package link_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/checktest"
)

// book makes an mdBook whose pages each have some lines. In a line, N stands for a number that no other has.
func book(pages, lines int, line string) files {
	all := files{"book.toml": "[book]\n"}
	for p := range pages {
		for l := range lines {
			all[fmt.Sprintf("src/p%d.md", p)] += strings.ReplaceAll(line, "N", fmt.Sprint(p*lines+l)) + "\n\n"
		}
	}
	return all
}

// targets makes the files that 36 such lines name.
func targets(name, text string) files {
	all := files{}
	for n := range 36 {
		number := strings.NewReplacer("N", fmt.Sprint(n))
		all[number.Replace(name)] += number.Replace(text)
	}
	return all
}

func wantTiers(t *testing.T, repo *checktest.Repo, defects, advice int) {
	t.Helper()
	report := repo.Check()
	if d, a := report.Count(check.Defect), report.Count(check.Advice); d != defects || a != advice {
		t.Errorf("%d defects and %d pieces of advice, want %d and %d", d, a, defects, advice)
	}
}

func TestDoubtsOnlyAFormThatFailsAllOverASite(t *testing.T) {
	onGitHub := book(12, 3, "[a](absent-N.md)")
	delete(onGitHub, "book.toml")
	oneSlip := book(12, 3, "[a](rule.nN) [b](p0.md)")
	oneSlip["src/slip.md"] = "[a](absent.md)\n"
	for name, c := range map[string]struct {
		content         files
		defects, advice int
	}{
		"pages":                 {book(12, 3, "[a](absent-N.md)"), 0, 36},
		"anchors":               {book(12, 3, "[a](p0.md#absent-N)"), 0, 36},
		"pictures":              {book(12, 3, "![a](absent-N.png)"), 0, 36},
		"another form":          {oneSlip, 1, 36},
		"GitHub":                {onGitHub, 36, 0},
		"few links":             {book(12, 2, "[a](absent-N.md)"), 24, 0},
		"one page":              {book(1, 100, "[a](#absent-N)"), 100, 0},
		"one target":            {book(12, 3, "[a](absent.md)"), 36, 0},
		"half of them work":     {book(12, 3, "[a](absent-N.md) [b](p0.md)"), 36, 0},
		"half the anchors work": {book(12, 3, "[a](p0.md#absent-N) [b](#s-N)\n\n## S N"), 36, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := checktest.New(t, rules()...)
			repo.Commit(c.content)
			wantTiers(t, repo, c.defects, c.advice)
		})
	}
}

func TestNeverDoubtsALinkWhoseTargetOnceExisted(t *testing.T) {
	start := func(t *testing.T, line string, more files) *checktest.Repo {
		t.Parallel()
		repo := checktest.New(t, rules()...)
		maps.Copy(more, book(12, 3, line))
		repo.Commit(more)
		wantTiers(t, repo, 0, 0)
		return repo
	}
	t.Run("pages", func(t *testing.T) {
		pages := targets("src/old/N.md", "Page N.\n")
		repo := start(t, "[a](old/N.md)", pages)
		if err := os.RemoveAll(filepath.Join(repo.Root, "src/old")); err != nil {
			t.Fatal(err)
		}
		wantTiers(t, repo, 36, 0)
		repo.Git("commit", "--quiet", "--all", "--message", "Remove the pages")
		wantTiers(t, repo, 36, 0)
	})
	t.Run("headings", func(t *testing.T) {
		guide := targets("src/guide.md", "## Part N\n\n")
		repo := start(t, "[a](guide.md#part-N)", guide)
		repo.Write(files{"src/guide.md": "Nothing is left.\n"})
		wantTiers(t, repo, 36, 0)
		repo.Git("commit", "--quiet", "--all", "--message", "Remove the headings")
		wantTiers(t, repo, 36, 0)
	})
	t.Run("the linking pages moved", func(t *testing.T) {
		pictures := targets("src/N.png", "N")
		repo := start(t, "![a](N.png)", pictures)
		if err := os.Mkdir(filepath.Join(repo.Root, "src/new"), 0o755); err != nil {
			t.Fatal(err)
		}
		for p := range 12 {
			repo.Git("mv", fmt.Sprintf("src/p%d.md", p), "src/new")
		}
		repo.Git("commit", "--quiet", "--message", "Move the pages")
		wantTiers(t, repo, 36, 0)
	})
}

func TestADoubtedLinkKeepsItsIDAndLosesItsFix(t *testing.T) {
	repo := checktest.New(t, rules()...)
	first := func(opts check.Options) check.Finding {
		t.Helper()
		report, err := check.Run(t.Context(), repo.Tree(), rules(), opts)
		if err != nil || len(report.Findings) == 0 {
			t.Fatal("no findings:", err)
		}
		return report.Findings[0]
	}
	pictures := targets("src/PICTURE-N.png", "N")
	repo.Commit(pictures)
	repo.Commit(book(2, 3, "![a](picture-N.png)"))
	few := first(check.Options{Fixes: true})
	if few.Tier != check.Defect || few.Fix == nil {
		t.Fatalf("among few: %+v", few)
	}
	repo.Commit(book(12, 3, "![a](picture-N.png)"))
	for _, paths := range [][]string{nil, {"src/p0.md"}} {
		f := first(check.Options{Fixes: true, Paths: paths})
		if f.ID != few.ID || f.Tier != check.Advice || f.Fix != nil || !strings.Contains(f.Message, "36 of this site's 36 links to pictures") {
			t.Errorf("among many, checking %q: %+v", paths, f)
		}
	}
}
