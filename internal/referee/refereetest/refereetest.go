// Package refereetest gives tests a referee on a real repository.
package refereetest

import (
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/config"
)

// New returns the referee that a new process would have on a rig, with some gates or else all of them.
func New(rig *labtest.Rig, gates ...referee.Gate) *referee.Referee {
	if len(gates) == 0 {
		gates = app.Gates()
	}
	deps := rig.Deps()
	return referee.New(referee.Deps{
		Repo: deps.Repo, Trees: deps.Trees, Workspaces: deps.Workspaces, Checks: check.NewSet(nil, config.Check{}),
		Lab: lab.New(deps), Toolchains: deps.Toolchains, Verify: rig.Config.Verify, Gates: gates,
	})
}

// Judge returns the receipt of a change.
func Judge(t testing.TB, rig *labtest.Rig, base, head string, opts referee.Options, gates ...referee.Gate) referee.Receipt {
	t.Helper()
	receipt, err := New(rig, gates...).Judge(t.Context(), base, head, opts)
	if err != nil {
		t.Fatal(err)
	}
	return receipt
}

// Gate returns one gate's part of a receipt.
func Gate(r referee.Receipt, name string) referee.Ruling {
	return r.Gates[slices.IndexFunc(r.Gates, func(g referee.Ruling) bool { return g.Name == name })]
}

// Lines returns some remarks as "kind path:line: message", a line each.
func Lines(remarks ...[]referee.Remark) string {
	var lines []string
	for _, r := range slices.Concat(remarks...) {
		lines = append(lines, string(r.Kind)+" "+r.String())
	}
	return strings.Join(lines, "\n")
}
