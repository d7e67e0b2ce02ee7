package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/fleet"
)

func (s *session) newWorker() *cobra.Command {
	var opts app.WorkerOptions
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Take tasks from the fleet, on any machine",
		Long: `Run the tasks that "dojo work --fleet" hands out through the PostgreSQL database
in DOJO_DATABASE_URL. The worker keeps a clone of each repository, and pushes
each verified branch to its remote.

A repository's commands run only once you have trusted them on this machine: in
your own clone if you name that, and otherwise as the worker tells you.

On SIGTERM or an interrupt it finishes its tasks and exits. A second signal stops it at once.`,
		Example: "  dojo worker --agent claude                 serve the repository here\n" +
			"  dojo worker --agent claude --agent codex --repo git@example.com:team/shop.git --parallel 4",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("parallel") && (opts.Parallel < 1 || opts.Parallel > 1000) {
				return fault.Input("usage", "--parallel must be a number from 1 to 1000")
			}
			return s.worker(cmd.Context(), opts)
		},
	}
	cmd.Flags().StringArrayVar(&opts.Repos, "repo", nil,
		"serve the repository at this `URL`, or that of your clone at this path (repeatable; default: the one here)")
	cmd.Flags().StringSliceVar(&opts.Agents, "agent", nil,
		"serve the agent `NAME` (repeatable; default: work.agent, or built-in fixes only)")
	cmd.Flags().IntVar(&opts.Parallel, "parallel", 0, "run at most `N` tasks at once (default: work.max_concurrent_agents)")
	return cmd
}

func (s *session) worker(ctx context.Context, opts app.WorkerOptions) error {
	log := s.progressLog()
	opts.Report = log.report
	opts.Ready = func(repos, agents []string) {
		log.p.linef("Taking tasks for %s, with %s. Interrupt to stop.", strings.Join(repos, ", "),
			cmp.Or(strings.Join(agents, ", "), "built-in fixes only (--agent NAME adds an agent)"))
		context.AfterFunc(ctx, func() { log.p.linef("Finishing the tasks in hand. Interrupt again to stop at once.") })
	}
	deps, err := s.app.Worker(ctx, opts)
	if err != nil {
		return err
	}
	return fleet.Serve(ctx, deps)
}
