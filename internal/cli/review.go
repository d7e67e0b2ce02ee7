package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newReview() *cobra.Command {
	var checkout bool
	cmd := &cobra.Command{
		Use:   "review [ID | @PROJECT]",
		Short: "Show the verified changes that wait for you",
		Long: `Show each change that waits, or one task's: its grade and what proves it,
what needs your judgement, the agent's account, the cost, the diff and the exam.

--checkout prepares a checkout of the change for you to try. It is removed when
you accept or reject the task, unless you have changed it.`,
		Example: "  dojo review\n  dojo review 3fa9 --checkout",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return s.review(cmd.Context(), args, checkout) },
	}
	cmd.Flags().BoolVar(&checkout, "checkout", false, "prepare a checkout of the change, and print its path")
	return cmd
}

// A change is a task with what a reviewer reads.
type change struct {
	task.Task
	Findings []check.Finding `json:"findings"`
	Diff     string          `json:"diff"`
	Checkout string          `json:"checkout"`
	Exam     *task.Exam      `json:"exam"`
	// Rework is nil unless it was sent back.
	Rework *land.Rework `json:"rework,omitempty"`

	// projectBranch holds the verified tracks of its project, or is "" if this clone has no such branch.
	projectBranch string
}

func (s *session) review(ctx context.Context, ids []string, checkout bool) error {
	review, err := s.openReview(ctx)
	if err != nil {
		return err
	}
	tasks, err := review.Tasks(ctx, ids)
	if err != nil {
		return err
	}
	ambiguous := len(ids) == 0 && len(tasks) > 1
	if checkout && (len(tasks) == 0 || ambiguous) {
		return fault.Input("usage", "--checkout needs the id of one task, and %d wait for review", len(tasks))
	}

	changes := []change{}
	for _, t := range tasks {
		c, err := loadChange(ctx, review, t)
		if err != nil {
			return err
		}
		changes = append(changes, c)
	}
	if checkout {
		// The commit of a project's last track builds on all the others.
		last := &changes[len(changes)-1]
		if last.Checkout, err = s.checkOut(ctx, last.Task); err != nil {
			return err
		}
	}
	s.show(map[string][]change{"tasks": changes}, func(p *printer) { p.changes(changes) })
	return nil
}

func loadChange(ctx context.Context, review *land.Review, t task.Task) (c change, err error) {
	c = change{Task: t, Findings: append([]check.Finding{}, t.Spec.Findings...)}
	if c.Diff, err = review.Diff(ctx, t); err != nil {
		return c, err
	}
	if c.Exam, err = review.Exam(ctx, t); err != nil {
		return c, err
	}
	if c.Rework, err = review.Rework(ctx, t); err != nil {
		return c, err
	}
	c.projectBranch, err = review.ProjectBranch(ctx, t)
	return c, err
}

func (s *session) checkOut(ctx context.Context, t task.Task) (string, error) {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return "", err
	}
	lander, err := repo.Lander(ctx)
	if err != nil {
		return "", err
	}
	return lander.Checkout(ctx, t)
}

func (p *printer) changes(changes []change) {
	p.spells = true
	if len(changes) == 0 {
		p.linef("Nothing waits for review.")
		p.next("dojo work")
		return
	}
	for i, c := range changes {
		if i > 0 {
			p.blank()
		}
		if c.projectBranch != "" && (i == 0 || changes[i-1].Project != c.Project) {
			p.linef("%s, whose verified tracks are together on %s\n", p.paint(strong, "Project "+c.Project), c.projectBranch)
		}
		p.heading(c.Task)
		if c.HasOpenProposal() && c.Status == task.Completed {
			p.linef("This is a revision. Accepting it pushes to %s.", cmp.Or(c.PullRequest, c.Proposal.Branch))
		}
		p.evidence(c.Task)
		p.blank()
		p.rework(c.Rework)
		p.diff(c.Diff)
		p.exam(c.Exam)
		if c.Checkout != "" {
			p.linef("\nChecked out at %s", c.Checkout)
		}
	}
	p.next(afterReview(changes))
}

// afterReview returns the next useful command. There is at least one change.
func afterReview(changes []change) string {
	first, last := changes[0], changes[len(changes)-1]
	switch {
	case len(changes) > 1 && first.Project != "" && first.Project == last.Project:
		return "dojo accept @" + first.Project + `, or dojo reject ID --why "..."`
	case len(changes) > 1:
		return `dojo accept --all, or dojo accept ID, or dojo reject ID --why "..."`
	case first.Status == task.Completed:
		return "dojo accept " + first.ID + ", or dojo reject " + first.ID + ` --why "..."`
	}
	return "dojo task show " + first.ID
}

// rework prints the note that a change was sent back with, and what has changed since.
func (p *printer) rework(r *land.Rework) {
	if r == nil {
		return
	}
	p.linef("%s", p.paint(strong, "It was sent back with this note:"))
	p.block("  ", plain, r.Note)
	switch {
	case r.Missing != "":
		p.linef("What changed since cannot be shown: %s.", r.Missing)
	case r.Diff == "":
		p.linef("Nothing has changed since.")
	default:
		p.linef("\n%s", p.paint(strong, "Since then:"))
		p.diff(r.Diff)
	}
	p.linef("\n%s", p.paint(strong, "The whole change:"))
}
