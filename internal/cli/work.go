package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/notify"
)

type workOptions struct {
	work.Options
	agents        app.AgentFlags
	depth, until  string
	fleet, dryRun bool
}

func (s *session) newWork() *cobra.Command {
	var opts workOptions
	cmd := &cobra.Command{
		Use:   "work [ID...]",
		Short: "Fix the defects at HEAD, and run the tasks that wait",
		Long: `Check the commit at HEAD and run its tests, queue its defects, and run them and
any tasks that you added. Built-in fixes come first, and need no agent. Each verified
change waits on a branch of its own; your working tree, index and branch stay as they are.

With IDs, only those tasks and the ones they depend on run. With --fleet they
run on the machines where "dojo worker" does, starting from a HEAD that you have pushed.

The exit code is 1 if a task ended failed or blocked, and 3 if the agent could not run.`,
		Example: "  dojo work --agent none\n  dojo work --agent claude --budget 10 --until 07:00",
		RunE: func(cmd *cobra.Command, args []string) error {
			err := cmp.Or(
				requirePositive(cmd, "max", float64(opts.Max)),
				requirePositive(cmd, "parallel", float64(opts.Parallel)),
				requirePositive(cmd, "budget", opts.BudgetUSD),
			)
			if err != nil {
				return err
			}
			opts.IDs = args
			return s.work(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&opts.Types, "type", nil, "work only on this `TYPE`, advice included (repeatable)")
	flags.StringVar(&opts.Path, "path", "", "work only on what lies under `PATH`")
	flags.StringVar(&opts.depth, "depth", "", "how far to go: links, docs, or full, which includes advice, flaky tests and unguarded fixes")
	flags.IntVar(&opts.Max, "max", 0, "take on at most `N` tasks")
	flags.IntVar(&opts.Parallel, "parallel", 0, "run at most `N` tasks at once (default: work.max_concurrent_agents)")
	flags.StringVar(&opts.agents.Agent, "agent", "", "the agent's `NAME`, or none for built-in fixes only")
	flags.StringVar(&opts.agents.Model, "model", "", "the `NAME` of that agent's model")
	flags.StringVar(&opts.agents.Examiner, "examiner", "",
		"the `NAME` of the agent that tests each request without seeing the change, or none")
	flags.Float64Var(&opts.BudgetUSD, "budget", 0, "spend at most this many `USD` in this run")
	flags.StringVar(&opts.until, "until", "", "wait out quotas and throttles, and stop at `TIME` (07:00, or 8h)")
	flags.BoolVar(&opts.fleet, "fleet", false, "hand the tasks to the workers on DOJO_DATABASE_URL, and follow them")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "show what would run, and store nothing")
	return cmd
}

func (s *session) work(ctx context.Context, opts workOptions) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	started := s.app.Now()
	var result work.Result
	repo, err = s.prepareWork(ctx, repo, &opts, started)
	if opts.dryRun {
		if err == nil {
			result, err = workDryRun(ctx, repo, opts)
		}
	} else {
		// A run that cannot begin is notified too, since nobody may be watching it.
		notifier := repo.Notifier()
		if err == nil {
			result, err = s.workAlerting(ctx, repo, opts, notifier)
		}
		defer notifier.Send(ctx, endNotice(ctx, result, err))
	}
	if result.Tasks == nil {
		return err
	}

	s.show(result, func(p *printer) {
		p.skipped(result.Skipped)
		if opts.dryRun {
			p.plan(result, opts.fleet)
		} else {
			p.summary(result, s.app.Now().Sub(started))
		}
	})
	if err == nil && result.Refused() {
		return errNo
	}
	return errors.Join(err, context.Cause(ctx))
}

// prepareWork reads the flags, and offers to set the repository up.
// It returns the repository under the settings that then hold, even beside an error.
func (s *session) prepareWork(ctx context.Context, repo *app.Repository, opts *workOptions, now time.Time) (*app.Repository, error) {
	if err := opts.parse(ctx, repo, now); err != nil {
		return repo, err
	}
	if opts.dryRun || opts.fleet || opts.agents.Agent == agent.None {
		return repo, nil
	}
	after, err := s.offerSetup(ctx, repo)
	return cmp.Or(after, repo), err
}

func workDryRun(ctx context.Context, repo *app.Repository, opts workOptions) (work.Result, error) {
	// No agent is used, but a misspelt name is still a mistake. A fleet's agents are defined on its workers.
	if !opts.fleet {
		if _, err := repo.Chooser(ctx, opts.agents); err != nil {
			return work.Result{}, err
		}
	}
	checks, err := repo.Checks(ctx)
	if err != nil {
		return work.Result{}, err
	}
	queue, err := repo.DryRunQueue(ctx)
	if err != nil {
		return work.Result{}, err
	}
	return queue.DryRun(ctx, checks, opts.Options)
}

// workAlerting does the work. A run with --until may last all night, so it says at once when it needs the person.
func (s *session) workAlerting(ctx context.Context, repo *app.Repository, opts workOptions, notifier notify.Notifier) (work.Result, error) {
	alert := func(attempt.Event) {}
	if !opts.Until.IsZero() {
		alerts := notify.NewAlerts(func(n notify.Notice) { notifier.Send(ctx, n) })
		defer alerts.Stop()
		alert = alerts.Report
	}
	if opts.fleet {
		return s.workOnFleet(ctx, repo, opts, alert)
	}
	return s.workHere(ctx, repo, opts, alert)
}

func (s *session) workHere(ctx context.Context, repo *app.Repository, opts workOptions, alert func(attempt.Event)) (work.Result, error) {
	live := newProgress(ctx, s.aside(), s.app.Now)
	defer live.stop()
	chooser, err := s.app.Chooser(ctx, opts.agents, live.pausedFor(s.consent(ctx, "Some tasks need an agent. ")))
	if err != nil {
		return work.Result{}, err
	}
	service, err := repo.Work(ctx, func(e attempt.Event) {
		live.report(e)
		alert(e)
	})
	if err != nil {
		return work.Result{}, err
	}
	result, err := service.Run(ctx, opts.Options, chooser)
	// An agent that was asked for and cannot run is an error, even if no task needed it.
	if err == nil && opts.agents.Agent != "" {
		_, err = chooser.Choose(ctx)
	}
	return result, err
}

func (s *session) workOnFleet(ctx context.Context, repo *app.Repository, opts workOptions, alert func(attempt.Event)) (work.Result, error) {
	fleet, err := repo.Fleet(ctx, opts.Options, opts.agents)
	if err != nil {
		return work.Result{}, err
	}
	// An interrupt stops no task here, so the display must not say that it does.
	live := newProgress(context.WithoutCancel(ctx), s.aside(), s.app.Now)
	defer func() {
		live.stop()
		if ctx.Err() != nil {
			s.aside().linef("The workers go on with the tasks that they were given. " +
				"`dojo work --fleet` follows them again, and `dojo task cancel` stops one.")
		}
	}()
	service, err := repo.Work(ctx, func(e attempt.Event) {
		live.report(e)
		alert(e)
	})
	if err != nil {
		return work.Result{}, err
	}
	return service.RunOn(ctx, opts.Options, fleet)
}
