package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/fault"
	"github.com/dojo/dojo/internal/task"
)

type listOptions struct {
	statuses, types []string
	limit           uint
}

func (s *session) newTaskList() *cobra.Command {
	var opts listOptions
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List tasks, oldest first",
		Example: "  dojo task list --status blocked,failed",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return s.taskList(cmd.Context(), opts) },
	}
	cmd.Flags().StringSliceVar(&opts.statuses, "status", nil, "list only tasks with this `STATUS` (repeatable)")
	cmd.Flags().StringSliceVar(&opts.types, "type", nil, "list only tasks of this `TYPE` (repeatable)")
	cmd.Flags().UintVar(&opts.limit, "limit", 0, "list only the newest `N`")
	return cmd
}

func (s *session) taskList(ctx context.Context, opts listOptions) error {
	var statuses []task.Status
	for _, name := range opts.statuses {
		status := task.Status(strings.ToLower(name))
		if !slices.Contains(task.Statuses(), status) {
			return fault.Input("usage", "there is no status %q: choose from %v", name, task.Statuses())
		}
		statuses = append(statuses, status)
	}
	_, store, err := s.tasks(ctx)
	if err != nil {
		return err
	}
	tasks, err := store.List(ctx, statuses...)
	if err != nil {
		return err
	}
	tasks = slices.DeleteFunc(tasks, func(t task.Task) bool {
		return len(opts.types) > 0 && !slices.ContainsFunc(opts.types, func(name string) bool { return strings.EqualFold(name, t.Type) })
	})
	if opts.limit > 0 && opts.limit < uint(len(tasks)) {
		tasks = tasks[uint(len(tasks))-opts.limit:]
	}
	s.show(taskList{tasks}, func(p *printer) {
		if p.tasks(tasks); len(tasks) > 0 {
			p.next("dojo task show ID")
			return
		}
		p.linef("There are no such tasks.")
		p.next("dojo work")
	})
	return nil
}
