package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/replay"
)

// withoutMergedFixes drops the findings that a merged pull request has fixed, if the commit does not have that merge yet.
// If the commit has the merge and the finding too, the defect has come back.
func (q *Queue) withoutMergedFixes(ctx context.Context, findings []check.Finding, commit string) ([]check.Finding, error) {
	merged, err := q.store.MergedFixes(ctx, findings)
	if err != nil {
		return nil, err
	}
	for _, t := range merged {
		if replay.HasMerge(ctx, q.repo, t, commit) {
			continue
		}
		landed, err := replay.LandedIn(ctx, q.repo, t, commit)
		if err != nil {
			return nil, err
		}
		if landed == "" {
			fixed := check.IDs(t.Spec.Findings)
			findings = slices.DeleteFunc(findings, func(f check.Finding) bool { return fixed[f.ID] })
		}
	}
	return findings, nil
}
