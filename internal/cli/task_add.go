package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newTaskAdd() *cobra.Command {
	var req work.Request
	cmd := &cobra.Command{
		Use:   "add TITLE",
		Short: "Add a task of your own",
		Long: `Add a task for an agent. Give it an acceptance command if you can: dojo sees
it fail before any agent starts, and pass because of the change. It runs in a
clean checkout of HEAD, so commit a new test first.

Paths bound what may change. They are also how a task gets to touch protected
files, such as CI or the test runner's settings, which it must name.`,
		Example: `  dojo task add "Ship orders of exactly 50.00 free" --accept "go test -run TestFee ./..."`,
		Args:    needsOne("the task's title, in quotes"),
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Title = args[0]
			return s.taskAdd(cmd.Context(), req)
		},
	}
	cmd.Flags().StringVar(&req.Acceptance, "accept", "", "a `COMMAND` that fails until the task is done")
	cmd.Flags().StringArrayVar(&req.Paths, "path", nil, "a `GLOB` of what may change (repeatable)")
	cmd.Flags().StringSliceVar(&req.After, "after", nil, "the `ID` of a task that this one builds on (repeatable)")
	cmd.Flags().BoolVar(&req.AllowTestChanges, "allow-test-changes", false, "let the task change what existing tests expect")
	return cmd
}

func (s *session) taskAdd(ctx context.Context, req work.Request) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	if req.Paths, err = repo.Paths(req.Paths...); err != nil {
		return err
	}
	queue, err := repo.Queue(ctx)
	if err != nil {
		return err
	}
	added, err := queue.Add(ctx, req)
	if err != nil {
		return err
	}
	s.show(map[string]task.Task{"task": added}, func(p *printer) {
		p.tasks([]task.Task{added})
		p.next("dojo work " + added.ID)
	})
	return nil
}
