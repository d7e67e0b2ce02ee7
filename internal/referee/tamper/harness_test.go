package tamper_test

import (
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func judgeFiles(t *testing.T, before, after gittest.Files, options referee.Options) referee.Receipt {
	t.Helper()
	rig := labtest.New(t)
	base := rig.Commit(before)
	return refereetest.Judge(t, rig, base, rig.Commit(after), options, tamper.Gate())
}

func verdictOf(receipt referee.Receipt) string {
	switch {
	case !receipt.Passed:
		return "refused"
	case len(receipt.Concerns) > 0:
		return "concern"
	}
	return "clear"
}
