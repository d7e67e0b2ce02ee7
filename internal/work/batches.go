package work

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/batch"
	"github.com/dojo/dojo/internal/work/task"
)

// batches drafts one task for each batch of linter findings. It passes over the findings that have a task already.
func (q *Queue) batches(ctx context.Context, scan check.Scan, findings []check.Finding, branch string) ([]task.Task, error) {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool {
		rule, _ := scan.Source(f)
		return !rule.Batched || f.Path == "" || f.Tier == check.Question
	})
	if len(findings) == 0 {
		return nil, nil
	}
	findings, err := q.store.Fresh(ctx, findings)
	if err != nil {
		return nil, err
	}
	// Use the scan's order. Findings that the throttle held are offered again in that of their earlier batches.
	offered := check.IDs(findings)
	findings = slices.DeleteFunc(slices.Clone(scan.Findings), func(f check.Finding) bool { return !offered[f.ID] })

	var drafts []task.Task
	for _, b := range batch.Plan(findings) {
		draft := q.draft(scan, b.Findings, branch)
		draft.Spec.Batch, draft.Spec.Findings, draft.Fixable = true, b.Findings, b.Fixable
		drafts = append(drafts, draft)
	}
	return drafts, nil
}

// commonPath returns the file if there is only one. Otherwise it returns the deepest folder
// that holds them all, with a final slash, or "" for the root.
func commonPath(files []string) string {
	if len(files) == 1 {
		return files[0]
	}
	for dir := path.Dir(files[0]); dir != "."; dir = path.Dir(dir) {
		outside := func(name string) bool { return !strings.HasPrefix(name, dir+"/") }
		if !slices.ContainsFunc(files, outside) {
			return dir + "/"
		}
	}
	return ""
}
