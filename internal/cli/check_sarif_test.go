package cli

import (
	"fmt"
	"testing"

	"github.com/dojo/dojo/internal/check"
)

func TestSARIFKeepsTheDefectsWithinGitHubsLimit(t *testing.T) {
	var report check.Report
	for i := range 25_000 {
		report.Findings = append(report.Findings, check.Finding{ID: fmt.Sprint(i), Type: "STYLE", Path: "a.py", Line: i + 1, Tier: check.Advice})
	}
	report.Findings = append(report.Findings, check.Finding{ID: "last", Type: "BROKEN", Path: "z.py", Tier: check.Defect})
	run := sarifOf(report, nil).Runs[0]
	if len(run.Results) != 25_000 || run.Results[0].RuleID != "BROKEN" || len(run.Invocations[0].Notifications) != 1 {
		t.Errorf("got %d results, the first of %s, and %v", len(run.Results), run.Results[0].RuleID, run.Invocations[0].Notifications)
	}
}
