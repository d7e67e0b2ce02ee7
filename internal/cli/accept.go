package cli

import (
	"context"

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

A task that you name lands whatever its grade and concerns. @PROJECT lands all
the verified tracks of a project as one batch. --all lands only what is proven
and has no concern, and says what it left and why.

--waive lands the change that a failed task has kept, in spite of an objection.
The other gates still have to pass. "dojo task show" gives each objection's id.

--pr pushes the change and opens a pull request instead. The task is then
proposed, and dojo work and dojo watch follow it. A revision goes to its pull
request without --pr. A secret is not pushed, unless --waive names that concern.

Your pre-commit, commit-msg and pre-push hooks run, in a checkout of the change.

The exit code is 1 if something could not land.`,
		Example: "  dojo accept --all\n  dojo accept 3fa9 --pr\n  dojo accept 3fa9 --waive 5d41402abc4b",
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.IDs = args
			if opts.All == (len(args) > 0) {
				return fault.Input("usage", "say what to accept: either task ids or --all (`dojo review` shows what waits)")
			}
			if opts.Unproven && !opts.All {
				return fault.Input("usage", "--unproven goes with --all; a task that you name lands whatever its grade")
			}
			return s.accept(cmd.Context(), opts)
		},
	}
	cmd.Flags().BoolVar(&opts.All, "all", false, "accept every change that is proven and has no concern")
	cmd.Flags().BoolVar(&opts.Unproven, "unproven", false, "with --all, also accept the unproven changes that have no concern")
	cmd.Flags().StringSliceVar(&opts.Waive, "waive", nil, "the `ID` of an objection to set aside (repeatable)")
	cmd.Flags().BoolVar(&opts.Exam, "exam", false, "commit with each change the tests of the exam that it passed")
	cmd.Flags().BoolVar(&opts.PullRequest, "pr", false, "push the change and open a pull request, instead")
	cmd.Flags().BoolVar(&opts.NoVerify, "no-verify", false, "do not run your pre-commit, commit-msg and pre-push hooks")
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
	s.show(result, func(p *printer) { p.accepted(result) })
	return err
}

func (p *printer) accepted(result land.Result) {
	p.tasks(result.Tasks)
	if result.Recheck != nil {
		p.linef("\nThe gates ran again:")
		p.remarks(result.Recheck)
		p.rulings(result.Recheck.Gates)
	}
	counts := countByStatus(result.Tasks)
	switch {
	case len(result.Tasks) == 0:
		p.linef("Nothing waits for review.")
		p.next("dojo work")
	case counts[task.Failed] > 0:
		p.next(nextFor(result.Tasks[0]))
	case counts[task.Pending] > 0:
		p.next("dojo work")
	case counts[task.Completed] > 0:
		p.next("dojo review")
	case counts[task.Proposed] > 0:
		p.next("dojo work, or dojo watch, to follow it")
	default:
		p.next("dojo status")
	}
}
