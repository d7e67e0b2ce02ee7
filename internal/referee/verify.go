package referee

import (
	"context"
	"errors"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/limit"
	"github.com/dojo/dojo/internal/sys/fault"
)

// Verify judges what the revision head adds to the commit base, as a pull request would
// show it: from the commit where the two part. An empty head is the user's working tree.
// With nothing changed, the receipt passes and every gate is skipped.
func (r *Referee) Verify(ctx context.Context, base, head string, opts Options) (receipt Receipt, changed bool, err error) {
	if head == "" {
		head, err = r.commitWorkingTree(ctx)
	} else {
		head, err = r.repo.RequireCommit(ctx, head)
	}
	if excess, tooLarge := errors.AsType[*limit.Excess](err); tooLarge {
		return r.refuseUnstored(base, excess), true, nil
	}
	if err != nil {
		return Receipt{}, false, err
	}
	fork, err := r.repo.Line(ctx, "merge-base", base, head)
	if git.Exited(err, 1) {
		return Receipt{}, false, fault.Input("revision",
			"%s and %s have no commit in common here; in a shallow clone, run `git fetch --unshallow` first",
			git.Short(base), git.Short(head))
	}
	if err != nil {
		return Receipt{}, false, err
	}
	changes, err := r.repo.Diff(ctx, fork, head)
	if err != nil {
		return Receipt{}, false, err
	}
	if len(changes) == 0 {
		b := newReceiptBuilder(fork, head, opts)
		for _, gate := range r.gates {
			b.record(gate.Name, Skipf("nothing changed"))
		}
		return b.close(Proof{Sentence: "nothing changed"}), false, nil
	}
	if opts.Examiner != nil {
		if opts.Exam, err = r.examFor(ctx, fork, opts.Examiner); err != nil {
			return Receipt{}, true, err
		}
	}
	opts.Upkeep = true
	// The base has the settings that were trusted, whatever is checked out.
	receipt, err = r.judge(ctx, fork, fork, head, opts)
	return receipt, true, err
}

func (r *Referee) examFor(ctx context.Context, base string, examiner Examiner) (*Exam, error) {
	files, err := r.trees.Commit(ctx, base)
	if err != nil {
		return nil, err
	}
	exam, err := examiner(ctx, files)
	return &exam, err
}

// commitWorkingTree returns a commit of the working tree that no ref names.
func (r *Referee) commitWorkingTree(ctx context.Context) (string, error) {
	head, err := r.repo.Head(ctx)
	if err != nil {
		return "", err
	}
	committed, err := r.repo.Tree(ctx, head)
	if err != nil {
		return "", err
	}
	working, err := r.workspaces.Snapshot(ctx, r.verify.Copy)
	if err != nil || working == committed {
		return head, err
	}
	return r.repo.AsDojo().Commit(ctx, working, head, "The working tree, for dojo verify")
}
