package lab_test

import (
	"testing"
	"time"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
)

// BenchmarkSandbox runs an empty command in a change's checkout, with the caches of every toolchain that is installed.
func BenchmarkSandbox(b *testing.B) {
	for name, confine := range map[string]bool{"unconfined": false, "confined": true} {
		b.Run(name, func(b *testing.B) {
			rig := labtest.New(b)
			rig.Config.Work.Confine = confine
			checkout, err := rig.Deps().Workspaces.Open(b.Context(), "bench", rig.Commit(nil), lab.RecipeOf(rig.Config))
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if outcome, err := checkout.Shell(b.Context(), time.Minute, "true", checkout.CommandEnv()); err != nil || !outcome.Succeeded() {
					b.Fatal(outcome, err)
				}
			}
			if err := checkout.Remove(b.Context()); err != nil {
				b.Fatal(err)
			}
		})
	}
}
