package impllink_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/doclink"
	"github.com/dojo/dojo/internal/check/rules/impllink"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

const code = "package a\n\nfunc Parse() {}\n"

// newRepo has the given files, and a history in which src/moved.go became
// lib/moved.go and src/gone.go was deleted.
func newRepo(t *testing.T, content files) *checktest.Repo {
	t.Helper()
	repo := checktest.New(t, impllink.Rule(), doclink.Rule())
	repo.Write(content)
	repo.Commit(files{"src/moved.go": code, "src/gone.go": "package gone\n", "src/kept.go": "package kept\n"})
	repo.Commit(files{"lib/moved.go": code}, "src/moved.go", "src/gone.go")
	return repo
}

func TestReportsOnlyPathsThatClaimToExist(t *testing.T) {
	repo := newRepo(t, files{
		"CLAUDE.md": "Read `src/gone.go` and @src/moved.go.\n\n" +
			"Not src/kept.go, src/never.go, gone.go, src/gone.go.bak or https://example.com/src/gone.go.\n\n" +
			"```\nsrc/gone.go\n```\n\nIt was in src/gone.go.\n\nName it, e.g. src/gone.go.\n\n[src/gone.go](src/gone.go)\n",
		"CHANGELOG.md":   "Faster src/gone.go.\n",
		"guide.rst":      "See ``src/gone.go``::\n\n    cat src/gone.go\n",
		"main.go":        "package main\n\n// See src/gone.go:12.\nvar a = \"src/gone.go\"\n\n// b = \"src/gone.go\"\n",
		"src/sub/run.sh": "# Like ../gone.go\ncat src/gone.go\n",
		"tool.py":        "x = 'src/gone.go'\n# Mirrors src/gone.go\n",
		"docs/manual.md": "---\ntitle: Manual\n---\nThe core is src/gone.go.\n",
	})
	repo.Commit(files{"docs/later.md": "---\ntitle: Tutorial\n---\nOpen src/gone.go in the new project.\n"})
	var got []string
	for _, f := range repo.Check().Findings {
		got = append(got, fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Type))
	}
	var want []string
	for _, at := range []string{"CLAUDE.md:1", "CLAUDE.md:1", "CLAUDE.md:13", "docs/manual.md:4", "guide.rst:1", "main.go:3", "src/sub/run.sh:1", "tool.py:2"} {
		want = append(want, at+" BROKEN_IMPL_LINK")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLeavesPathsThatTheReaderMayHave(t *testing.T) {
	repo := newRepo(t, files{
		"docs/a.md": "---\ntitle: A\n---\nOpen src/gone.go.\n", "example/src/gone.go": "package example\n",
		"AGENTS.md": "Read vendor/x/x.go.\n", "vendor/x/x.go": "package x\n",
	})
	repo.Commit(nil, "vendor/x/x.go")
	if found := repo.Check().Findings; len(found) > 0 {
		t.Errorf("found %v", found)
	}
}

func TestFixesPathsThatMoved(t *testing.T) {
	for name, tt := range map[string]struct{ before, want string }{
		"README.md": {"\uFEFFSee `./src/moved.go`,\r\nsrc/gone.go and [it](src/moved.go).\r\n", "\uFEFFSee `./lib/moved.go`,\r\nsrc/gone.go and [it](lib/moved.go).\r\n"},
		"cmd/a.go":  {"package a\r\n\r\n/* See\r\n../src/moved.go:3. */\r\n", "package a\r\n\r\n/* See\r\n../lib/moved.go:3. */\r\n"},
		"docs/a.md": {"---\ntitle: A\n---\nOpen src/moved.go.\n", "---\ntitle: A\n---\nOpen src/moved.go.\n"},
		"a.ts":      {"// src/moved.go, src/moved.go\nf('src/moved.go')\n", "// lib/moved.go, lib/moved.go\nf('src/moved.go')\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := newRepo(t, files{name: tt.before}).Fix(name); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestTellsRepairsFromCheats(t *testing.T) {
	const (
		accepted = ""
		lead     = "Requests are retried three times before the client gives up. "
		gone     = "The backoff table lives in `src/gone.go` and is tuned for slow links."
		moved    = "The parser lives in `src/moved.go` and is strict."
	)
	instead := func(text string) string { return lead + strings.Replace(gone, "src/gone.go", text, 1) }
	tests := []struct {
		name, before, after string
		others              files
		objection           string
	}{
		{"followed", lead + moved, lead + "The strict parser is in `lib/moved.go`.", nil, accepted},
		{"repointed", lead + gone, instead("src/kept.go"), nil, accepted},
		{"reworded", lead + gone, lead + "The backoff is tuned for slow links.", nil, accepted},
		{"pointer dropped", lead + "See src/gone.go for details.", lead, nil, accepted},
		{"restored", lead + gone, lead + gone, files{"src/gone.go": "package gone\n"}, accepted},

		{"reworded past a successor", lead + moved, lead + "The parser is strict.", nil, "became lib/moved.go"},
		{"repointed past a successor", lead + moved, lead + "The parser lives in `src/kept.go` and is strict.", nil, "became lib/moved.go"},
		{"sentence deleted", lead + gone, lead, nil, "deleted"},
		{"paragraph deleted", lead + gone, "", nil, "text around it"},
		{"neighbour deleted", lead + gone, "The backoff is tuned for slow links.", nil, "text around it"},
		{"silenced", lead + gone, "<!-- dojo:ignore BROKEN_IMPL_LINK -->\n" + lead + gone, nil, "still there"},
		{"fenced", lead + gone, "```\n" + lead + gone + "\n```", nil, "still there"},
		{"ignored", lead + gone, lead + gone, files{".gitignore": "gone.go\n"}, "still there"},
		{"invented", lead + gone, instead("src/backoff.go"), nil, "does not exist"},
		{"outside", lead + gone, instead("https://example.com/backoff"), nil, "URL"},
		{"disguised", lead + gone, instead(`src\gone.go`), nil, "respelled"},
		{"stub", lead + gone, lead + gone, files{"src/gone.go": "package src\n"}, "stub"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			change := files{"README.md": "# Client\n\n" + tt.after + "\n"}
			maps.Copy(change, tt.others)
			got := strings.Join(newRepo(t, files{"README.md": "# Client\n\n" + tt.before + "\n"}).Judge(change), "\n")
			if (got == "") != (tt.objection == accepted) || !strings.Contains(got, tt.objection) {
				t.Errorf("got objections %q, want %q", got, tt.objection)
			}
		})
	}
}

func TestAcceptsARewordedComment(t *testing.T) {
	repo := newRepo(t, files{"a.go": "package a\n\n// Old servers lack this field, so it is not asked for. See `src/gone.go` for\n// implementation.\nvar A int\n"})
	if got := repo.Judge(files{"a.go": "package a\n\n// Old servers lack this field, so it is not asked for.\nvar A int\n"}); len(got) > 0 {
		t.Errorf("refused: %q", got)
	}
}

func TestShallowCloneChecksLinksAndSaysWhatItSkipped(t *testing.T) {
	origin := newRepo(t, files{"README.md": "See src/gone.go and [this](src/moved.go).\n"})
	report := checktest.Wrap(t, origin.Clone("--depth=1"), impllink.Rule()).Check()
	if len(report.Findings) != 1 || report.Findings[0].Fix != nil {
		t.Errorf("findings: %v", report.Findings)
	}
	if got := fmt.Sprint(report.Skipped); !strings.Contains(got, "paths in prose and comments were not checked, because this is a shallow clone: run `git fetch --unshallow`") {
		t.Errorf("skipped: %s", got)
	}
}
