package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newAccept() *cobra.Command {
	var opts land.Options
	cmd := &cobra.Command{
		Use:   "accept ID... | @PROJECT | --all",
		Short: "Land verified changes on the current branch",
		Long: `Replay each task's commit onto the current branch, dependencies first. If the
result differs from what was judged, the gates run again before the branch moves.

Your uncommitted edits to other files stay as they are. If they overlap a
change, nothing lands. A change that conflicts goes back to the queue.

@PROJECT lands all the verified tracks of a project as one batch.
--all leaves out an agent's change to code that no verify command tested.
The exit code is 1 if something could not land.`,
		Example: "  dojo accept --all\n  dojo accept 3fa9 --pr",
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.IDs = args
			if opts.All == (len(args) > 0) {
				return fault.Input("usage", "say what to accept: either task ids or --all (`dojo review` shows what waits)")
			}
			return s.accept(cmd.Context(), opts)
		},
	}
	cmd.Flags().BoolVar(&opts.All, "all", false, "accept every change that waits")
	cmd.Flags().BoolVar(&opts.PullRequest, "pr", false, "push the change and open a pull request with gh, instead")
	return cmd
}

func (s *session) accept(ctx context.Context, opts land.Options) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	lander, err := repo.Lander(ctx)
	if err != nil {
		return err
	}
	result, err := lander.Accept(ctx, opts)
	if err != nil && len(result.Tasks) == 0 {
		return err
	}
	s.show(result, func(p *printer) {
		has := func(status task.Status) bool {
			return slices.ContainsFunc(result.Tasks, func(t task.Task) bool { return t.Status == status })
		}
		p.tasks(result.Tasks)
		if result.Recheck != nil {
			p.linef("\nThe gates ran again on the replayed commits:")
			p.verdicts(result.Recheck.Gates)
		}
		switch {
		case len(result.Tasks) == 0:
			p.linef("Nothing waits for review.")
			p.next("dojo work")
		case has(task.Pending):
			p.next("dojo work")
		case has(task.Completed):
			p.next("dojo review")
		default:
			p.next("dojo status")
		}
	})
	return err
}
