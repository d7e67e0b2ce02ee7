package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newTask() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "task",
		Short: "Add, inspect, retry and cancel tasks",
		Long:  "Add, inspect, retry and cancel tasks. An id may be shortened to a unique prefix.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return s.taskList(cmd.Context(), listOptions{}) },
	}
	cmd.AddCommand(
		s.newTaskAdd(), s.newTaskImport(), s.newTaskList(), s.newTaskShow(),
		s.newTaskLog(), s.newTaskGraph(), s.newTaskRetry(), s.newTaskCancel(),
	)
	return cmd
}

func (s *session) newTaskRetry() *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:     "retry ID...",
		Short:   "Reopen failed, blocked, rejected or cancelled tasks",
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
	return &cobra.Command{
		Use:   "cancel ID...",
		Short: "Call tasks off",
		Long:  "Call tasks off, stopping their agents. Their findings are not offered again unless you retry the task.",
		Args:  needs("the ids of the tasks to cancel"),
		RunE: func(cmd *cobra.Command, ids []string) error {
			review, err := s.openReview(cmd.Context())
			if err != nil {
				return err
			}
			tasks, err := review.Cancel(cmd.Context(), ids)
			return s.showTasks(tasks, "dojo status", err)
		},
	}
}

// needs accepts one or more arguments, and says what they are if there are none.
func needs(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("give %s", what)
		}
		return nil
	}
}

// needsOne is like needs, for exactly one argument.
func needsOne(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give %s, as one argument", what)
		}
		return nil
	}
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
