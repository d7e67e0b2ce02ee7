package regressions_test

import (
	"fmt"
	"testing"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/rules/doclink"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/regressions"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/config"
)

func TestAChangeIsRefusedForMakingASiteLookMisread(t *testing.T) {
	rig := labtest.New(t)
	clean := rig.Commit(gittest.Files{"book.toml": "[book]\n", "src/intro.md": "# Intro\n"})
	pages := gittest.Files{}
	for p := range 12 {
		pages[fmt.Sprintf("src/p%d.md", p)] = fmt.Sprintf("[a](a%[1]d.md) [b](b%[1]d.md) [c](c%[1]d.md)\n", p)
	}
	misread := rig.Commit(pages)
	oneMore := rig.Commit(gittest.Files{"src/more.md": "[d](d.md)\n"})

	deps := rig.Deps()
	judge := referee.New(referee.Deps{
		Repo: deps.Repo, Trees: deps.Trees, Workspaces: deps.Workspaces, Lab: lab.New(deps), Toolchains: deps.Toolchains,
		Checks: check.NewSet([]check.Rule{doclink.Rule()}, config.Check{}),
		Verify: rig.Config.Verify, Gates: []referee.Gate{regressions.Gate()},
	})
	for _, c := range []struct {
		name, base, head string
		passes           bool
	}{
		{"36 invented links", clean, misread, false},
		{"one more on a site that was misread already", misread, oneMore, true},
	} {
		receipt, err := judge.Judge(t.Context(), c.base, c.head, referee.Options{})
		if err != nil || receipt.Passed != c.passes {
			t.Errorf("%s: got %+v, %v", c.name, receipt, err)
		}
	}
}
