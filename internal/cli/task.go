package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newTask() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "task",
		Short: "Add, edit, inspect, retry and cancel tasks",
		Long:  "Add, edit, inspect, retry and cancel tasks. An id may be shortened to a unique prefix.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return s.taskList(cmd.Context(), listOptions{}) },
	}
	cmd.AddCommand(
		s.newTaskAdd(), s.newTaskEdit(), s.newTaskImport(), s.newTaskList(), s.newTaskShow(),
		s.newTaskLog(), s.newTaskGraph(), s.newTaskSendBack(), s.newTaskRetry(), s.newTaskCancel(),
	)
	return cmd
}

func (s *session) newTaskSendBack() *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:   "send-back ID",
		Short: "Return a verified change to its agent, with a note",
		Long: `Return a completed or proposed task to the queue. At the next dojo work, its
agent goes on from the change, with your note, new retries and a new budget.`,
		Example: `  dojo task send-back 3fa9 --note "keep the old name as an alias"`,
		Args:    needsOne("the id of the task to send back"),
		RunE: func(cmd *cobra.Command, ids []string) error {
			review, err := s.openReview(cmd.Context())
			if err != nil {
				return err
			}
			t, err := review.Revise(cmd.Context(), ids[0], note, land.Seen{})
			return s.showTasks([]task.Task{t}, "dojo work", err)
		},
	}
	cmd.Flags().StringVar(&note, "note", "", "`TEXT` that says what to do differently")
	return cmd
}

func (s *session) newTaskRetry() *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:     "retry ID...",
		Short:   "Reopen failed, blocked, rejected, cancelled or obsolete tasks",
		Long:    "Reopen tasks with new retries and a new budget. They run at the next `dojo work`.",
		Example: `  dojo task retry 3fa9 --note "the page moved to docs/guide.md"`,
		Args:    needs("the ids of the tasks to retry"),
		RunE: func(cmd *cobra.Command, ids []string) error {
			_, store, err := s.tasks(cmd.Context())
			if err != nil {
				return err
			}
			tasks, err := store.Retry(cmd.Context(), note, ids...)
			return s.showTasks(tasks, "dojo work", err)
		},
	}
	cmd.Flags().StringVar(&note, "note", "", "`TEXT` for the task's agent")
	return cmd
}

func (s *session) newTaskCancel() *cobra.Command {
	var why string
	cmd := &cobra.Command{
		Use:   "cancel ID...",
		Short: "Call tasks off",
		Long:  "Call tasks off, stopping their agents. Their findings are not offered again unless you retry the task.",
		Args:  needs("the ids of the tasks to cancel"),
		RunE: func(cmd *cobra.Command, ids []string) error {
			review, err := s.openReview(cmd.Context())
			if err != nil {
				return err
			}
			tasks, err := review.Cancel(cmd.Context(), why, ids)
			return s.showTasks(tasks, "dojo status", err)
		},
	}
	cmd.Flags().StringVar(&why, "why", "", "your `REASON`, which a project's retrospective is told")
	return cmd
}

func (s *session) tasks(ctx context.Context) (*app.Repository, *task.Store, error) {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return nil, nil, err
	}
	store, err := repo.Tasks(ctx)
	return repo, store, err
}

func (s *session) openReview(ctx context.Context) (*land.Review, error) {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return nil, err
	}
	return repo.Review(ctx)
}

// showTasks prints the tasks that a command changed, unless it failed.
func (s *session) showTasks(tasks []task.Task, next string, err error) error {
	if err == nil {
		s.show(taskList{tasks}, func(p *printer) {
			p.tasks(tasks)
			p.next(next)
		})
	}
	return err
}
