package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newReview() *cobra.Command {
	var checkout bool
	cmd := &cobra.Command{
		Use:   "review [ID | @PROJECT]",
		Short: "Show the verified changes that wait for you",
		Long: `Show each change that waits, or one task's: its findings, receipt, cost and diff.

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
	if checkout && (len(tasks) == 0 || len(ids) == 0 && len(tasks) > 1) {
		return fault.Input("usage", "--checkout needs the id of one task, and %d wait for review", len(tasks))
	}

	changes := []change{}
	for _, t := range tasks {
		c := change{Task: t, Findings: append([]check.Finding{}, t.Spec.Findings...)}
		if c.Diff, err = review.Diff(ctx, t); err != nil {
			return err
		}
		if c.projectBranch, err = review.ProjectBranch(ctx, t); err != nil {
			return err
		}
		changes = append(changes, c)
	}
	if checkout {
		// The last track of a project has all the others under it.
		last := &changes[len(changes)-1]
		if last.Checkout, err = s.checkOut(ctx, last.Task); err != nil {
			return err
		}
	}
	s.show(map[string][]change{"tasks": changes}, func(p *printer) { p.changes(changes) })
	return nil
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
		p.receipt(c.Receipt)
		p.blank()
		p.diff(c.Diff)
		if c.Checkout != "" {
			p.linef("\nChecked out at %s", c.Checkout)
		}
	}
	switch only := changes[0]; {
	case len(changes) > 1 && only.Project != "" && only.Project == changes[len(changes)-1].Project:
		p.next("dojo accept @" + only.Project + ", or dojo reject ID --why \"...\"")
	case len(changes) > 1:
		p.next(`dojo accept --all, or dojo accept ID, or dojo reject ID --why "..."`)
	case only.Status == task.Completed:
		p.next("dojo accept " + only.ID + ", or dojo reject " + only.ID + ` --why "..."`)
	default:
		p.next("dojo task show " + only.ID)
	}
}
