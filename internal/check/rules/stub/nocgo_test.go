//go:build !cgo

package stub_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/stub"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestWithoutCgoGoIsReadAndTheRestIsSkipped(t *testing.T) {
	repo := checktest.New(t, stub.Rule())
	repo.Commit(gittest.Files{"a.go": "package a\n\nfunc F() { panic(\"TODO\") }\n", "a.rs": "fn f() { todo!() }\n"})
	if got := repo.Check(); len(got.Findings) != 1 || len(got.Skipped) != 1 || !strings.Contains(got.Skipped[0].Reason, "without cgo") {
		t.Errorf("got %+v", got)
	}
}
