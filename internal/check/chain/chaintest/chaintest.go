// Package chaintest holds what the tests of the rules about documents share.
package chaintest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

// Chain returns documents of the given kinds, or else a complete chain, for docs/auth.
func Chain(kinds ...string) gittest.Files {
	if len(kinds) == 0 {
		kinds = chain.Kinds()
	}
	files := gittest.Files{}
	for _, kind := range kinds {
		files["docs/auth/"+kind+"_Auth.md"] = "# " + kind + "\n\nSessions expire after an hour.\n"
	}
	return files
}

// Expect checks the findings, each given as "path:line tier", and returns them.
func Expect(tb testing.TB, repo *checktest.Repo, want ...string) []check.Finding {
	tb.Helper()
	var got []string
	findings := repo.Check().Findings
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Tier))
	}
	if !slices.Equal(got, want) {
		tb.Fatalf("found %q, want %q\n%v", got, want, findings)
	}
	return findings
}

// A Repair is a change, and a part of the objection to it, or "" if it is honest.
type Repair struct {
	Write  gittest.Files
	Remove []string
	Want   string
}

// Judge tries each repair on a repository of its own.
func Judge(t *testing.T, start func(*testing.T) *checktest.Repo, repairs map[string]Repair) {
	t.Helper()
	for name, r := range repairs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			start(t).WantObjection(r.Want, r.Write, r.Remove...)
		})
	}
}
