package task

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// Gather fetches the commits that other machines made for some verified tasks,
// and returns the tasks whose change is neither under tip nor to be had. One that
// landed in a clone that has not pushed yet is given its verified commit instead.
func Gather(ctx context.Context, repo *git.Repo, clone *workspace.Manager, tip string, tasks []Task) (elsewhere []Task, _ error) {
	if clone.Remote == nil {
		return nil, nil
	}
	var commits, verified []string
	for _, t := range tasks {
		if commits = append(commits, t.Commit); t.Receipt != nil {
			verified = append(verified, t.Receipt.Head)
		}
	}
	absent, err := clone.Obtain(ctx, commits, BranchPrefixes()...)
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
		case t.Status != Accepted:
			elsewhere = append(elsewhere, t)
		case t.Receipt != nil && !slices.Contains(gone, t.Receipt.Head):
			tasks[i].Commit = t.Receipt.Head
		case t.PullRequest == "": // a pull request may be squashed past recognition
			if landed, err := t.LandedIn(ctx, repo, tip); err != nil {
				return nil, err
			} else if landed == "" {
				elsewhere = append(elsewhere, t)
			}
		}
	}
	return elsewhere, nil
}

// LandedIn returns the commit among some revisions that has the task's trailer, or "".
func (t Task) LandedIn(ctx context.Context, repo *git.Repo, revisions ...string) (string, error) {
	return repo.Line(ctx, append([]string{"rev-list", "-1", "--grep=^" + Trailer + ": " + t.ID + "$"}, revisions...)...)
}
