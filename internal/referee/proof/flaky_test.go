package proof

import (
	"math"
	"testing"
)

func TestEnoughRunsForConfidence(t *testing.T) {
	for runs := 2; runs <= 60; runs++ {
		for failed := 1; failed < runs; failed++ {
			needed := runsForConfidence(failed, runs)
			if luck := math.Pow(1-float64(failed)/float64(runs), float64(needed)); luck > 0.01 || needed > 13*runs {
				t.Fatalf("%d of %d: %d runs leave a chance of %g", failed, runs, needed, luck)
			}
		}
	}
}
