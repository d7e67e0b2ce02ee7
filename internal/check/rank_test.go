package check_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/check"
)

func TestRankPutsTheUrgentAndTheRareFirst(t *testing.T) {
	var got []string
	for _, g := range check.Rank([]check.Finding{
		{Type: "A", Tier: check.Advice, Signal: check.Critical},
		{Type: "B", Tier: check.Question, Signal: check.Degraded},
		{Type: "C", Tier: check.Defect, Signal: check.Degraded},
		{Type: "D", Tier: check.Defect, Signal: check.Degraded},
		{Type: "C", Tier: check.Defect, Signal: check.Degraded},
		{Type: "D", Tier: check.Defect, Signal: check.Critical},
	}) {
		got = append(got, fmt.Sprintf("%s %s %s %d", g.Type, g.Signal, g.Tier, len(g.Findings)))
	}
	want := []string{"D critical defect 1", "D degraded defect 1", "C degraded defect 2", "B degraded question 1", "A critical advice 1"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
