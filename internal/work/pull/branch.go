package pull

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// branches are the two of a pull request, as they stand on their remotes. tip is "" if its own does not exist.
type branches struct{ target, tip string }

func fetchTarget(ctx context.Context, repo *git.Repo, p task.Proposal) (string, error) {
	target, err := repo.FetchBranch(ctx, p.Remote, p.Target, false)
	if err == nil && target == "" {
		err = fault.Input("remote",
			"%s has no branch %s for a pull request to go into: push it, or switch to one that it has", p.Remote, p.Target)
	}
	return target, err
}

func fetchBranches(ctx context.Context, repo *git.Repo, p task.Proposal) (b branches, err error) {
	if b.target, err = fetchTarget(ctx, repo, p); err != nil {
		return b, err
	}
	b.tip, err = repo.FetchBranch(ctx, p.PushRemote, p.Branch, true)
	return b, err
}

// mergedIn returns the commit by which a target has a task's pull request, or "".
// It knows a merge, a rebase, and a squash that kept the message or the patch.
func mergedIn(ctx context.Context, repo *git.Repo, t task.Task, target string) (string, error) {
	p := t.Proposal
	absent, err := repo.Absent(ctx, []string{p.Pushed, p.Base})
	if err != nil {
		return "", err
	}
	if len(absent) > 0 { // another clone pushed it
		return replay.LandedIn(ctx, repo, t, target)
	}
	commit, err := replay.LandedIn(ctx, repo, t, target, "--not", p.Base)
	if commit != "" || err != nil {
		return commit, err
	}
	unmerged, err := repo.Line(ctx, "rev-list", "--cherry-pick", "--right-only", "--no-merges", target+"..."+p.Pushed, "--")
	if err != nil || unmerged == "" {
		return target, err
	}
	// Several commits that were squashed into one have no patch in common with it.
	merged, err := mergeOf(ctx, repo, target, p.Pushed)
	if git.IsConflict(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	tree, err := repo.Tree(ctx, target)
	if err != nil || merged != tree {
		return "", err
	}
	return target, nil
}

// mergeOf returns the tree that merging a branch into its target would give.
func mergeOf(ctx context.Context, repo *git.Repo, target, tip string) (string, error) {
	fork, err := repo.Line(ctx, "merge-base", target, tip)
	if err != nil {
		return "", err
	}
	return repo.Carry(ctx, fork, tip, target)
}

// touchedByPeople returns the files that people have changed on a task's branch, now or before.
// What they only merged in from the target is not among them.
func touchedByPeople(ctx context.Context, repo *git.Repo, t task.Task, pushed string, b branches) ([]string, error) {
	touched := slices.Clone(t.Spec.TouchedByPeople)
	if b.tip == "" || b.tip == pushed {
		return touched, nil
	}
	inPull, err := repo.List(ctx, "diff", "--name-only", "--no-renames", "-z", b.target+"..."+b.tip, "--")
	if err != nil {
		return nil, err
	}
	changes, err := repo.Diff(ctx, pushed, b.tip)
	for _, change := range changes {
		if name := change.New.Path; slices.Contains(inPull, name) && !slices.Contains(touched, name) {
			touched = append(touched, name)
		}
	}
	return touched, err
}

// Draft returns, as one commit, all that a task's pull request changes beyond the dependencies that it carries.
// A revision starts from that.
func Draft(ctx context.Context, repo *git.Repo, p task.Proposal) (string, error) {
	under, err := repo.Line(ctx, "merge-base", p.Base, p.Tip)
	if err != nil {
		return "", err
	}
	// Start above the dependencies' commits, unless the target has been merged in since they were pushed.
	onDependencies, _ := repo.IsAncestor(ctx, under, p.Under) // git fails on a commit that a rebase has dropped
	if onDependencies {
		under = p.Under
	}
	return repo.Squash(ctx, under, p.Tip)
}
