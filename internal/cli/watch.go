package cli

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
)

type watchOptions struct {
	work  bool
	agent string
}

func (s *session) newWatch() *cobra.Command {
	var opts watchOptions
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Check on every save, commit and schedule, and queue what is found",
		Long: `Stay in the foreground and fire triggers: at the start, when files change, when
you commit, and when a check's schedule says so. Findings are shown as they
appear, and queued once they are committed.

With --work, the tasks are run too, within the budgets in the settings. Their
commits wait for your review.`,
		Example: "  dojo watch\n  dojo watch --work --agent claude",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return s.watch(cmd.Context(), opts) },
	}
	cmd.Flags().BoolVar(&opts.work, "work", false, "also run the queued tasks")
	cmd.Flags().StringVar(&opts.agent, "agent", "", "with --work, the agent's `NAME`, or none for built-in fixes only")
	return cmd
}

func (s *session) watch(ctx context.Context, opts watchOptions) error {
	if opts.agent != "" && !opts.work {
		return fault.Input("usage", "--agent needs --work, without which no task is run")
	}
	here, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	resident := here.Resident()
	defer func() {
		if err := resident.Close(ctx); err != nil {
			s.warn(err.Error())
		}
	}()
	repo, err := resident.Repository(ctx)
	if err != nil {
		return err
	}

	// Fail on a bad agent now, while the user is watching. Later problems are only warnings.
	chooser, err := resident.Chooser(ctx, opts.agent, s.consent(ctx, "Tasks may need an agent. "))
	if err != nil {
		return err
	}
	log := &watchLog{p: s.aside(), now: s.app.Now, root: repo.Git.Root}
	if !opts.work {
		return repo.Watcher(log, nil).Run(ctx)
	}
	if _, err := repo.Referee(ctx); err != nil {
		return err
	}
	if _, err := chooser.Choose(ctx); err != nil {
		return err
	}

	live := s.log()
	return repo.Watcher(log, func(ctx context.Context) (bool, error) {
		result, err := app.Afresh(ctx, resident, func(repo *app.Repository) (work.Result, error) {
			return workReady(ctx, repo, opts.agent, live.report)
		})
		for _, hold := range result.Held {
			resident.Warn("tasks are waiting: " + hold.Reason)
		}
		return result.Progressed(), err
	}).Run(ctx)
}

// workReady runs the tasks that are ready. It checks nothing and asks the user
// nothing, so it costs little when there are none.
func workReady(ctx context.Context, repo *app.Repository, agentName string, report func(attempt.Event)) (work.Result, error) {
	store, err := repo.Tasks(ctx)
	if err != nil {
		return work.Result{}, err
	}
	ids, err := work.Ready(ctx, store)
	if err != nil || len(ids) == 0 {
		return work.Result{}, err
	}
	chooser, err := repo.Chooser(ctx, agentName)
	if err != nil {
		return work.Result{}, err
	}
	service, err := repo.Work(ctx, report)
	if err != nil {
		return work.Result{}, err
	}
	return service.Run(ctx, work.Options{IDs: ids}, chooser)
}

// A watchLog is a [trigger.Display] that keeps the lines of each entry together.
type watchLog struct {
	mu   sync.Mutex
	p    *printer
	now  func() time.Time
	root string
}

func (l *watchLog) Ready(files int) {
	l.p.linef("Watching %s in %s. Interrupt to stop.", display.Count(files, "file"), l.root)
}

func (l *watchLog) entry(title string, findings []check.Finding) {
	const screen = 16
	l.p.linef("%s %s", l.p.paint(quiet, l.now().Format(time.TimeOnly)), title)
	listed, rest := capped(findings, screen, false)
	for _, f := range listed {
		l.p.linef("  %s: %s %s", l.p.paint(strong, place(f)), firstLine(f.Message), l.p.paint(quiet, f.Type))
	}
	if rest > 0 {
		l.p.linef("  and %d more", rest)
	}
}

func (l *watchLog) Saved(paths []string, report check.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	what := firstLine(paths[0])
	if len(paths) > 1 {
		what = display.Count(len(paths), "file")
	}
	l.entry("saved "+what+": "+display.Count(len(report.Findings), "finding"), report.Findings)
}

func (l *watchLog) Fired(result trigger.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(result.Findings)+len(result.Tasks)+len(result.Uncommitted) > 0 {
		l.entry(result.Trigger, result.Findings)
		l.p.queued(result)
	}
}
