package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/work/task"
)

// screenful is how many tasks a terminal is shown unless it asks for more.
const screenful = 100

type listOptions struct {
	statuses, types []string
	limit           uint
	all             bool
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
	cmd.Flags().BoolVar(&opts.all, "all", false, "on a terminal too, list more than the newest hundred")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
	return cmd
}

func (s *session) taskList(ctx context.Context, opts listOptions) error {
	filter, err := task.ParseFilter(opts.statuses, opts.types)
	if err != nil {
		return err
	}
	_, store, err := s.tasks(ctx)
	if err != nil {
		return err
	}
	postponeCollection()
	limit := int(min(opts.limit, math.MaxInt))
	if s.json {
		return s.listTasksAsJSON(ctx, store, filter, limit)
	}
	// What goes to a pipe is never cut, since a script would not notice.
	cut := limit == 0 && !opts.all && s.out.terminal != nil
	if cut {
		limit = screenful
	}
	page, err := store.Briefs(ctx, filter, limit)
	if err != nil {
		return err
	}
	if page.Total == 0 {
		s.out.linef("There are no such tasks.")
		err := s.hintAtTypes(ctx, store, opts.types)
		s.out.next("dojo work")
		return err
	}
	s.out.briefs(page.Items)
	if cut && page.Total > limit {
		s.out.linef("\nThese are the newest %d of %d. --all lists the rest.", limit, page.Total)
	}
	s.out.next("dojo task show ID")
	return nil
}

// hintAtTypes warns of a type that no task has and no rule reports. A task may have any type, so that is no error.
func (s *session) hintAtTypes(ctx context.Context, store *task.Store, typed []string) error {
	if len(typed) == 0 {
		return nil
	}
	// A capability's types are known from recent tasks, which spares reading them all.
	recent, err := store.Newest(ctx, task.Filter{}, task.Window{Limit: screenful})
	if err != nil {
		return err
	}
	var seen []string
	for _, t := range recent.Items {
		seen = append(seen, t.Type)
	}
	for _, name := range typed {
		ofType, err := store.Briefs(ctx, task.Filter{Types: []string{name}}, 1)
		if err != nil {
			return err
		}
		if _, unknown := app.Types([]string{name}, seen...); unknown != nil && ofType.Total == 0 {
			s.warn(unknown.Error())
		}
	}
	return nil
}
