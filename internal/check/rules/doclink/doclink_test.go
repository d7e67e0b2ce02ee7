package doclink_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/doclink"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestFixesWhatItCanAndRefusesToLoseTheRest(t *testing.T) {
	repo := checktest.New(t, doclink.Rule())
	repo.Commit(gittest.Files{"README.md": "Read [this](guide.md), [that](lost.md) and [the code](lost.go).\n", "Guide.md": "Sow peas early.\n"})
	if got := repo.Fix("README.md"); got != "Read [this](Guide.md), [that](lost.md) and [the code](lost.go).\n" {
		t.Errorf("fixed to %q", got)
	}
	got := repo.Judge(gittest.Files{"README.md": "Read [this](Guide.md), that and [the code](lost.go).\n"})
	if len(got) != 1 || !strings.HasPrefix(got[0], "README.md:1: the link to lost.md was deleted") {
		t.Errorf("objections: %q", got)
	}
}
