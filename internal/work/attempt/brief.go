package attempt

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/work/launch"
	"github.com/dojo/dojo/internal/work/task"
)

// brief gathers all that the agent of a task is told.
func (r *Runner) brief(ctx context.Context, t task.Task, base *tree.Tree) (agent.Brief, error) {
	b := agent.Brief{
		Posture: t.Posture, Title: t.Title, Body: t.Body, Kind: string(t.Kind),
		FromIssue: t.Spec.Issue != nil, Instructions: t.Spec.Instructions, DocsToRead: t.Spec.DocsToRead,
		DocsOnly: t.Spec.Scope.DocsOnly, Paths: t.Spec.Scope.Paths,
		Acceptance: t.Spec.Acceptance, AllowTestChanges: t.Spec.AllowTestChanges,
		Commands: slices.Concat(r.config.Verify.Commands, r.config.Verify.DocsCommands),
	}
	for _, f := range t.Spec.Findings {
		b.Findings = append(b.Findings, f.Type+" at "+f.String())
	}
	var err error
	if b.Notes, err = r.evidence(ctx, t.Spec); err != nil {
		return b, err
	}
	b.Experiment = t.Spec.FromSuite() && t.Kind != referee.Change
	if len(b.DocsToRead) == 0 {
		usual := []string{"CONTRIBUTING.md", ".github/CONTRIBUTING.md"}
		b.DocsToRead = slices.DeleteFunc(usual, func(name string) bool { return !base.Has(name) })
	}

	if lessons, err := r.lessons(); err != nil {
		r.report(Event{Warning, t, "the lessons of earlier projects are left out: " + err.Error()})
	} else if lessons != "" {
		b.Notes = append(b.Notes, launch.Passage("Lessons from earlier projects in this repository", lessons))
	}
	if err := r.addHistory(ctx, &b, t); err != nil {
		return b, err
	}
	b.Guides, err = launch.Guides(ctx, base, t.Path)
	return b, err
}

// addHistory adds to a brief what people have said of a task, and what came of its earlier attempts.
func (r *Runner) addHistory(ctx context.Context, b *agent.Brief, t task.Task) error {
	notes, err := r.store.Notes(ctx, t)
	if err != nil {
		return err
	}
	for _, note := range notes {
		b.Notes = append(b.Notes, quoteNote(t, note))
	}
	b.Notes = append(b.Notes, missingFilesNote(t.Account.LeftOut)...)
	attempts, err := r.store.Attempts(ctx, t.ID)
	for _, earlier := range attempts {
		switch earlier.Outcome {
		case task.Refused, task.Unproven, task.FailedExam:
			addFeedback(b, *earlier.Receipt)
		case task.GaveUp:
			b.Notes = append(b.Notes, launch.Passage("Why an earlier agent stopped", earlier.Detail))
		case task.Passed:
			b.Feedback, b.Unproven, b.Exam = "", "", ""
		default:
		}
	}
	return err
}

// addFeedback puts in a brief why the last attempt came back: it was refused, is unproven or fails the exam.
func addFeedback(b *agent.Brief, receipt referee.Receipt) {
	b.Feedback, b.Disputable = receipt.Feedback(), receipt.Disputable()
	b.Unproven, b.Advice = "", receipt.Advice
	if receipt.Advice != "" {
		b.Unproven = receipt.Proof
	}
	if receipt.Passed {
		b.Exam = receipt.Shown
	}
}

func quoteNote(t task.Task, note task.Note) agent.Passage {
	switch {
	case note.Task != t.ID:
		text := fmt.Sprintf("Change: %s\nReason: %s", note.Title, note.Text)
		return launch.Passage("Why the maintainer rejected a similar change", text)
	case note.Kind == task.Rejection:
		return launch.Passage("Why the maintainer rejected an earlier change for this task", note.Text)
	case note.Kind == task.Conflict:
		return launch.Passage("Why an earlier change for this task could not land", note.Text)
	case note.Kind == task.Feedback:
		const source = "Feedback on this task's pull request. Revise the change to meet it, unless an earlier revision has"
		return launch.Passage(source, note.Text)
	default:
		return launch.Passage("A note from the maintainer", note.Text)
	}
}
