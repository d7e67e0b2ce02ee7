package replay

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/task"
)

// Gather fetches the commits that other machines made for some verified tasks. It returns
// the tasks whose change is not in the history of tip, and cannot be fetched either.
//
// If a task landed in a clone that has not pushed yet, Gather sets its Commit, in tasks, to the one that was verified.
func Gather(
	ctx context.Context, repo *git.Repo, clone *workspace.Manager, tip string, tasks []task.Task,
) (elsewhere []task.Task, _ error) {
	if !clone.Shared() {
		return nil, nil
	}
	var commits, verified []string
	for _, t := range tasks {
		commits = append(commits, t.Commit)
		if t.Receipt != nil {
			verified = append(verified, t.Receipt.Head)
		}
	}
	absent, err := clone.Obtain(ctx, commits, task.BranchPrefixes()...)
	if err != nil || len(absent) == 0 {
		return nil, err
	}
	gone, err := repo.Absent(ctx, verified)
	if err != nil {
		return nil, err
	}
	for i, t := range tasks {
		switch {
		case !slices.Contains(absent, t.Commit):
			// This clone has it.
		case !t.Status.Delivered():
			elsewhere = append(elsewhere, t)
		case t.Receipt != nil && !slices.Contains(gone, t.Receipt.Head):
			tasks[i].Commit = t.Receipt.Head
		case t.PullRequest == "": // a pull request may be squashed past recognition
			landed, err := LandedIn(ctx, repo, t, tip)
			if err != nil {
				return nil, err
			}
			if landed == "" {
				elsewhere = append(elsewhere, t)
			}
		}
	}
	return elsewhere, nil
}

// LandedIn returns the commit among some revisions that has a task's trailer, or "".
func LandedIn(ctx context.Context, repo *git.Repo, t task.Task, revisions ...string) (string, error) {
	args := []string{"rev-list", "-1", "--grep=^" + task.Trailer + ": " + t.ID + "$"}
	return repo.Line(ctx, append(args, revisions...)...)
}

// HasMerge reports whether a commit's history has the merge of a task's pull request.
func HasMerge(ctx context.Context, repo *git.Repo, t task.Task, commit string) bool {
	if t.Proposal == nil || t.Proposal.Merge == "" {
		return false
	}
	has, _ := repo.IsAncestor(ctx, t.Proposal.Merge, commit) // git fails on a commit that it has not fetched
	return has
}
