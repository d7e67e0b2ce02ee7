package cli

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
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
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	log, w := &watchLog{p: s.aside(), now: s.app.Now}, repo.Watcher()
	w.Saved, w.Fired = log.saved, log.fired
	w.Ready = func(files int) {
		log.p.linef("Watching %s in %s. Interrupt to stop.", count(files, "file"), repo.Git.Root)
	}
	// What is wrong at the start is an error, while there is someone to read it.
	chooser, err := s.app.Chooser(ctx, opts.agent, s.consent(ctx, "Tasks may need an agent. "))
	if err != nil {
		return err
	}
	if opts.work {
		if _, err := repo.Referee(ctx); err != nil {
			return err
		}
		if _, _, err := chooser.Choose(ctx); err != nil {
			return err
		}
		live := s.log()
		w.Work = func(ctx context.Context) (bool, error) {
			result, err := s.app.WorkReady(ctx, opts.agent, live.report)
			for _, hold := range result.Held {
				w.Warn("tasks are waiting: " + hold.Reason)
			}
			return slices.ContainsFunc(result.Tasks, func(t task.Task) bool {
				return t.Status != task.Pending && slices.Contains(result.Attempted, t.ID)
			}), err
		}
	}
	return w.Run(ctx)
}

// A watchLog keeps the lines of each entry together.
type watchLog struct {
	mu  sync.Mutex
	p   *printer
	now func() time.Time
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

func (l *watchLog) saved(paths []string, report check.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	what := firstLine(paths[0])
	if len(paths) > 1 {
		what = count(len(paths), "file")
	}
	l.entry("saved "+what+": "+count(len(report.Findings), "finding"), report.Findings)
}

func (l *watchLog) fired(result trigger.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(result.Findings)+len(result.Tasks)+len(result.Uncommitted) > 0 {
		l.entry(result.Trigger, result.Findings)
		l.p.queued(result)
	}
}
