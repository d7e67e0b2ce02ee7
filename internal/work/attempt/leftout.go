package attempt

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/launch"
)

// noteLeftOut copies the files that the commit of some work leaves out, and lists them in the task's account.
func (a *Attempt) noteLeftOut(ctx context.Context, work workspace.Work) (err error) {
	if work.LeftOut, err = a.checkout.Keep(work.LeftOut); err != nil {
		return err
	}
	left, err := work.Since(ctx, a.runner.repo, a.task.Account.LeftOut)
	if err == nil {
		a.task.Account.LeftOut = left
	}
	return err
}

// noteUnjudged is [Attempt.noteLeftOut] for unfinished work. No receipt will list the files, so it warns of them.
func (a *Attempt) noteUnjudged(ctx context.Context, tree string) error {
	left, err := a.checkout.LeftOut(ctx)
	if err == nil {
		err = a.noteLeftOut(ctx, workspace.Work{Tree: tree, LeftOut: left})
	}
	if err != nil {
		return err
	}
	for _, o := range a.task.Account.LeftOut.Stranded() {
		a.report(Warning, "%s", o.WithCopy())
	}
	return nil
}

// missingFilesNote tells the next agent which files its checkout lacks.
func missingFilesNote(left workspace.LeftOut) []agent.Passage {
	var lines []string
	for _, o := range left.Stranded() {
		lines = append(lines, o.WithCopy())
	}
	if len(lines) == 0 {
		return nil
	}
	return []agent.Passage{launch.Passage("Files of an earlier run on this task, which this checkout lacks", strings.Join(lines, "\n"))}
}

// A submission tells one try's work from another's.
// The tree alone is not enough: it stays the same when the agent deletes the files that made the change too large.
type submission struct {
	tree   string
	excess string
}

func submissionOf(work workspace.Work) submission {
	if work.LeftOut.Excess == nil {
		return submission{tree: work.Tree}
	}
	return submission{work.Tree, work.LeftOut.Excess.Error()}
}
