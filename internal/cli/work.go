package cli

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
)

type workOptions struct {
	work.Options
	agent, depth, until string
	fleet, dryRun       bool
}

func (s *session) newWork() *cobra.Command {
	var opts workOptions
	cmd := &cobra.Command{
		Use:   "work [ID...]",
		Short: "Fix the defects at HEAD, and run the tasks that wait",
		Long: `Check the commit at HEAD, queue its defects, and run them and any tasks that
you added. Built-in fixes come first, and need no agent. Each verified change
waits on a branch of its own; your working tree, index and branch stay as they are.

With IDs, only those tasks and the ones they depend on run. With --fleet they
run on the machines where "dojo worker" does, starting from a HEAD that you have pushed.

The exit code is 1 if a task ended failed or blocked, and 3 if the agent could not run.`,
		Example: "  dojo work --agent none\n  dojo work --agent claude --budget 10 --until 07:00",
		RunE: func(cmd *cobra.Command, args []string) error {
			limits := map[string]float64{"max": float64(opts.Max), "parallel": float64(opts.Parallel), "budget": opts.BudgetUSD}
			for name, value := range limits {
				if cmd.Flags().Changed(name) && (value <= 0 || math.IsNaN(value) || math.IsInf(value, 0)) {
					return fault.Input("usage", "--%s must be a number above 0", name)
				}
			}
			opts.IDs = args
			return s.work(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&opts.Types, "type", nil, "work only on this `TYPE`, advice included (repeatable)")
	flags.StringVar(&opts.Path, "path", "", "work only on what lies under `PATH`")
	flags.StringVar(&opts.depth, "depth", "", "how far to go: links, docs, or full, which includes advice")
	flags.IntVar(&opts.Max, "max", 0, "take on at most `N` tasks")
	flags.IntVar(&opts.Parallel, "parallel", 0, "run at most `N` tasks at once (default: work.max_concurrent_agents)")
	flags.StringVar(&opts.agent, "agent", "", "the agent's `NAME`, or none for built-in fixes only")
	flags.Float64Var(&opts.BudgetUSD, "budget", 0, "spend at most this many `USD` in this run")
	flags.StringVar(&opts.until, "until", "", "wait out quotas and throttles, and stop at `TIME` (07:00, or 8h)")
	flags.BoolVar(&opts.fleet, "fleet", false, "hand the tasks to the workers on DOJO_DATABASE_URL, and follow them")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "show what would run, and store nothing")
	return cmd
}

func (o *workOptions) parse(ctx context.Context, repo *app.Repository, now time.Time) (err error) {
	if len(o.IDs) > 0 && (len(o.Types) > 0 || o.Path != "" || o.depth != "") {
		return fault.Input("usage", "give either task ids or --type, --path and --depth, not both")
	}
	if o.Types, err = repo.Types(ctx, o.Types); err != nil {
		return err
	}
	o.Depth = check.Depth(slices.Index([]string{"", "links", "docs", "full"}, strings.ToLower(o.depth)))
	if o.Depth < 0 {
		return fault.Input("usage", "--depth is %q, and must be links, docs or full", o.depth)
	}
	if o.until != "" {
		if o.Until, err = parseUntil(o.until, now); err != nil {
			return err
		}
	}
	if o.Path != "" {
		o.Path, err = pathAtHead(ctx, repo, o.Path)
	}
	return err
}

// pathAtHead returns a typed path as one from the repository's root, provided that HEAD has something there.
func pathAtHead(ctx context.Context, repo *app.Repository, typed string) (string, error) {
	paths, err := repo.Paths(typed)
	if err != nil {
		return "", err
	}
	head, err := repo.Trees.Head(ctx)
	if err != nil {
		return "", err
	}
	return paths[0], head.Require(paths...)
}

// parseUntil reads a time of day as its next occurrence.
func parseUntil(text string, now time.Time) (time.Time, error) {
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return now.Add(d), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04", "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil && t.After(now) {
			return t, nil
		}
	}
	for _, layout := range []string{"15:04", time.TimeOnly, "3pm", "3:04pm"} {
		if clock, err := time.Parse(layout, strings.ToLower(strings.ReplaceAll(text, " ", ""))); err == nil {
			t := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location())
			if !t.After(now) {
				t = t.AddDate(0, 0, 1)
			}
			return t, nil
		}
	}
	return time.Time{}, fault.Input("usage",
		"--until is %q, and must be in the future: a time of day like 07:00, or a length of time like 8h", text)
}

func (s *session) work(ctx context.Context, opts workOptions) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	started := s.app.Now()
	if err := opts.parse(ctx, repo, started); err != nil {
		return err
	}

	if !opts.dryRun && !opts.fleet && opts.agent != agent.None {
		if repo, err = s.offerSetup(ctx, repo); err != nil {
			return err
		}
	}

	var result work.Result
	switch {
	case opts.dryRun:
		result, err = workDryRun(ctx, repo, opts)
	case opts.fleet:
		result, err = s.workOnFleet(ctx, repo, opts)
	default:
		result, err = s.workHere(ctx, repo, opts)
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

func workDryRun(ctx context.Context, repo *app.Repository, opts workOptions) (work.Result, error) {
	// No agent is used, but a misspelt name is still a mistake. A fleet's agents are defined on its workers.
	if !opts.fleet {
		if _, err := repo.Chooser(ctx, opts.agent); err != nil {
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

func (s *session) workHere(ctx context.Context, repo *app.Repository, opts workOptions) (work.Result, error) {
	live := newProgress(ctx, s.aside(), s.app.Now)
	defer live.stop()
	chooser, err := s.app.Chooser(ctx, opts.agent, live.pausedFor(s.consent(ctx, "Some tasks need an agent. ")))
	if err != nil {
		return work.Result{}, err
	}
	service, err := repo.Work(ctx, live.report)
	if err != nil {
		return work.Result{}, err
	}
	result, err := service.Run(ctx, opts.Options, chooser)
	// An agent that was asked for and cannot run is an error, even if no task needed it.
	if err == nil && opts.agent != "" {
		_, err = chooser.Choose(ctx)
	}
	return result, err
}

func (s *session) workOnFleet(ctx context.Context, repo *app.Repository, opts workOptions) (work.Result, error) {
	fleet, err := repo.Fleet(ctx, opts.Options, opts.agent)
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
	service, err := repo.Work(ctx, live.report)
	if err != nil {
		return work.Result{}, err
	}
	return service.RunOn(ctx, opts.Options, fleet)
}
