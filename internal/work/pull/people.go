package pull

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// Fold returns a commit with what people have pushed since its agent began, and all the files that they have touched.
// Earlier edits by people were in the agent's checkout, so it may have changed them on purpose.
// The error is a [git.ConflictError] if the two do not go together.
func (d *Delivery) Fold(ctx context.Context, commit string) (folded string, touched []string, err error) {
	repo, p, tip := d.service.repo, d.proposal, d.branches.tip
	touched, err = touchedByPeople(ctx, repo, d.task, p.Pushed, d.branches)
	if err != nil || !p.Shared {
		return commit, touched, err
	}
	err = d.warnOfUndone(ctx, commit, touched)
	if err != nil || tip == p.Tip {
		return commit, touched, err
	}
	c, err := repo.ReadCommit(ctx, commit)
	if err != nil {
		return "", nil, err
	}
	graded := c.Tree
	c.Tree, err = d.carryOwn(ctx, p.Tip, tip, commit)
	if err != nil || c.Tree == graded {
		return commit, touched, err
	}
	folded, err = repo.WriteCommit(ctx, c, false)
	return folded, touched, err
}

// carryOwn is [git.Repo.Carry] for two states of the branch, less what was only merged in from the target between them.
// The target may have taken that back since.
func (d *Delivery) carryOwn(ctx context.Context, from, to, onto string) (string, error) {
	repo := d.service.repo
	mergedIn, err := repo.Line(ctx, "merge-base", d.Base(), to)
	if err != nil {
		return "", err
	}
	tree, err := mergeOf(ctx, repo, mergedIn, from)
	if err != nil {
		return "", err
	}
	updated, err := repo.AsDojo().Commit(ctx, tree, from, "Update")
	if err != nil {
		return "", err
	}
	return repo.Carry(ctx, updated, to, onto)
}

// warnOfUndone names the files in which a commit lacks an edit by people that its agent was given.
func (d *Delivery) warnOfUndone(ctx context.Context, commit string, touched []string) error {
	p := d.proposal
	if p.Tip == p.Pushed {
		return nil
	}
	var files []string
	restored, err := d.carryOwn(ctx, p.Pushed, p.Tip, commit)
	if conflict, is := errors.AsType[*git.ConflictError](err); is {
		files, err = conflict.Paths, nil
	} else if err == nil {
		files, err = d.service.repo.List(ctx, "diff", "--name-only", "--no-renames", "-z", commit, restored, "--")
	}
	files = slices.DeleteFunc(files, func(name string) bool { return !slices.Contains(touched, name) })
	if len(files) > 0 {
		d.service.warn("the revision of task " + d.task.ID + " alters what people pushed to " + strings.Join(files, ", "))
	}
	return err
}

// requireTargetBeneath refuses a branch that cannot be rewritten, and that was built on changes that its target lacks,
// as when the pull request is given another target. A commit on top would take those back wherever it was merged.
func (d *Delivery) requireTargetBeneath(ctx context.Context) error {
	repo, p := d.service.repo, d.proposal
	if !p.Shared {
		return nil
	}
	if beneath, _ := repo.IsAncestor(ctx, p.Onto, d.branches.tip); !beneath { // git fails on a commit that it does not have
		return nil
	}
	target, err := repo.Tree(ctx, d.Base())
	if err != nil {
		return err
	}
	merged, err := mergeOf(ctx, repo, d.Base(), p.Onto)
	if err != nil && !git.IsConflict(err) {
		return err
	}
	if merged == target {
		return nil
	}
	return fault.Refused("moved",
		"nothing was pushed for task %s, because its branch holds changes from an earlier target that %s lacks. "+
			"People have pushed to it, so dojo does not rewrite it: rebase %s onto that target, and accept again",
		d.task.ID, d.Target(), p.Branch)
}

// HasUnseenCommits reports whether people have pushed to an open pull request since its revision was begun.
func (d *Delivery) HasUnseenCommits() bool {
	return d.proposal.Open && d.proposal.Shared && d.branches.tip != d.proposal.Tip
}

// Restart has a revision done again from the branch as it is now, since it does not fit the commits that people have pushed.
func (d *Delivery) Restart(ctx context.Context, why string) (task.Task, error) {
	s := d.service
	t, err := s.store.Get(ctx, d.task.ID)
	if err != nil {
		return t, err
	}
	patch, err := s.repo.Patch(ctx, d.task.Commit+"^", d.task.Commit)
	if err != nil {
		return t, err
	}
	restarted, err := s.rework(ctx, t, d.branches, task.Rework{Setback: task.Setback{
		Reason: "people have pushed to its pull request, and with their commits " + why,
		Evidence: "People pushed to the pull request while it was being revised, and with their commits " + why +
			". That revision was:\n\n" + patch,
	}})
	return *cmp.Or(restarted, &t), err
}
