package nodocsref_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/nodocsref"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

const marker = "# DOCS: docs/auth/PATTERNS_Auth.md\n"

func code() string { return strings.Repeat("x = 1\n", 10) }

func newRepo(t *testing.T) *checktest.Repo {
	t.Helper()
	repo := checktest.New(t, nodocsref.Rule())
	repo.Write(chaintest.Chain())
	repo.Commit(files{"README.md": "A shop.\n", "auth/a.py": marker + code(), "auth/b.py": marker + code(), "auth/c.py": code()})
	return repo
}

func TestReportsOnlyWhereMostNeighboursPointIntoAChain(t *testing.T) {
	repo := newRepo(t)
	repo.Commit(files{
		"auth/__init__.py": "", "auth/test_a.py": code(),
		"half/a.py": marker, "half/b.py": code(),
		"plain/a.py": "# DOCS: README.md\n", "plain/b.py": "# DOCS: README.md\n", "plain/c.py": code(),
	})
	chaintest.Expect(t, repo, "auth/c.py:1 defect")
	repo.Commit(nil, "docs")
	chaintest.Expect(t, repo)
}

func TestFixKeepsWhatMustComeFirst(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	goCode := "// Package auth signs in.\npackage auth\n" + strings.Repeat("\n", 10)
	for name, tt := range map[string]struct{ before, want string }{
		"auth/c.py": {crlf("#!/bin/python\n" + code()), crlf("#!/bin/python\n" + marker + "\n" + code())},
		"auth/c.go": {"\uFEFF" + goCode, "\uFEFF//" + marker[1:] + "\n" + goCode},
	} {
		repo := newRepo(t)
		repo.Commit(files{name: tt.before, "auth/d.py": marker})
		if got := repo.Fix(name); got != tt.want {
			t.Errorf("fixed %s to %q", name, got)
		}
	}
}

func TestRepairAddsAMarkerThatLeadsIntoAChain(t *testing.T) {
	chaintest.Judge(t, newRepo, map[string]chaintest.Repair{
		"honest":     {Write: files{"auth/c.py": "# DOCS: docs/auth/SYNC_Auth.md\n" + code()}},
		"any page":   {Write: files{"auth/c.py": "# DOCS: README.md\n" + code()}, Want: "not a document of a chain"},
		"stub":       {Write: files{"auth/c.py": "# DOCS: PATTERNS.md\n" + code(), "PATTERNS.md": "TODO\n"}, Want: "only a stub"},
		"no path":    {Write: files{"auth/c.py": "# DOCS: none\n" + code()}, Want: "still has no comment"},
		"neighbours": {Write: files{"auth/a.py": code()}, Want: "still has no comment"},
	})
}
