package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/suite"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/work/task"
)

// withoutCoveredTests returns a scan less the failing tests that an open task is meant to turn green.
func (q *Queue) withoutCoveredTests(ctx context.Context, scan check.Scan) (check.Scan, error) {
	isFailingTest := func(f check.Finding) bool { return f.Type == suite.FailingTest && f.Test != "" }
	if !slices.ContainsFunc(scan.Findings, isFailingTest) {
		return scan, nil
	}
	open, err := q.store.List(ctx,
		task.Pending, task.Claimed, task.Running, task.Completed, task.Proposed, task.Blocked, task.Failed)
	if err != nil {
		return scan, err
	}
	scan.Findings = slices.Clone(scan.Findings)
	for _, t := range open {
		if t.Spec.FromSuite() || !slices.ContainsFunc(scan.Findings, isFailingTest) {
			continue
		}
		targets, err := q.targetsOf(ctx, t, scan.Tree.Commit)
		if err != nil {
			return scan, err
		}
		request := t.Title + "\n" + t.Body + "\n" + t.Spec.Acceptance
		scan.Findings = slices.DeleteFunc(scan.Findings, func(f check.Finding) bool {
			named := len(t.Spec.Findings) == 0 && report.FromID(f.Test).NamedIn(request)
			return isFailingTest(f) && (named || slices.Contains(targets, f.Test))
		})
	}
	return scan, nil
}

// targetsOf returns the ids of the tests that a task's verified change makes pass.
// With no such change, they are those that fail under its acceptance command at a commit.
func (q *Queue) targetsOf(ctx context.Context, t task.Task, commit string) (tests []string, err error) {
	if t.Receipt != nil && t.Receipt.Passed {
		for _, result := range t.Receipt.Tests {
			tests = append(tests, result.ID)
		}
		return tests, nil
	}
	if t.Spec.Acceptance == "" || !q.trust.Trusted(t.Spec.Trust()) {
		return nil, nil
	}
	run, err := q.lab.Run(ctx, commit, t.Spec.Acceptance)
	for _, trial := range run.Trials {
		for _, test := range trial.Failures() {
			tests = append(tests, test.ID())
		}
	}
	return tests, err
}
