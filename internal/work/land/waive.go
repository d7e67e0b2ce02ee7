package land

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// waive has a failed task's change judged again with some objections set aside, and completes the task if it then passes.
// The costly gates, which its refusal had skipped, now run, and may object in their turn.
func (l *Lander) waive(ctx context.Context, opts Options, result *Result) error {
	if len(opts.Waive) == 0 {
		return nil
	}
	if len(opts.IDs) != 1 {
		return fault.Input("usage", "an objection belongs to one task: give its id, and no other")
	}
	t, err := l.store.Get(ctx, opts.IDs[0])
	if err != nil {
		return err
	}
	if isRevision(t) || t.Status == task.Completed && opts.PullRequest {
		// The ids are of secrets, which may be in a dependency or in no receipt: see [Lander.secretIn].
		return nil
	}
	judged := t.Status == task.Failed || t.Status == task.Completed
	if !judged || t.Receipt == nil {
		return fault.Input("status", "task %s is %s, and has no refused change to land", t.ID, t.Status)
	}
	if i := slices.IndexFunc(opts.Waive, func(id string) bool { return !t.Receipt.Has(id) }); i >= 0 {
		return fault.Input("id", "task %s has no objection %q: `dojo task show %[1]s` gives their ids", t.ID, opts.Waive[i])
	}
	if t.Status == task.Completed {
		return nil
	}
	if err := replay.RequireTrust(l.trust, l.workspaces, t); err != nil {
		return err
	}
	if kept, err := l.repo.Resolve(ctx, t.Receipt.Head); kept == "" {
		return cmp.Or(err, fault.Input("commit", "the change of task %s is not in this clone: accept it where it was made", t.ID))
	}

	terms, err := l.rejudgeOptions(ctx, t)
	if err != nil {
		return err
	}
	terms.Waived = append(terms.Waived, opts.Waive...)
	receipt, err := l.referee.Judge(ctx, t.Receipt.Base, t.Receipt.Head, terms)
	if err != nil {
		return err
	}
	prefix, err := replay.BranchPrefix(ctx, l.repo, nil)
	if err != nil {
		return err
	}
	branch := t.Ref(prefix)
	if err := l.store.Rejudge(ctx, t.ID, strings.TrimPrefix(branch, "refs/heads/"), receipt); err != nil {
		return err
	}
	if !receipt.Passed {
		t.Receipt, t.Reason = &receipt, receipt.Objection()
		result.Tasks, result.Recheck = append(result.Tasks, t), &receipt
		return fault.Refused("objection", "nothing landed, because other objections to task %s stand", t.ID)
	}
	_, err = l.repo.Run(ctx, "update-ref", branch, receipt.Head)
	return err
}

// rejudgeOptions returns the options with which a task's change is judged again: with its exam, and with what was waived before.
func (l *Lander) rejudgeOptions(ctx context.Context, t task.Task) (referee.Options, error) {
	terms := t.Options()
	for _, earlier := range t.Receipt.Notes {
		terms.Waived = append(terms.Waived, earlier.ID)
	}
	exam, err := l.store.Exam(ctx, t)
	if exam != nil {
		terms.Exam = &exam.Exam
	}
	return terms, err
}
