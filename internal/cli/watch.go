package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/notify"
	"github.com/dojo/dojo/internal/work/task"
)

type watchOptions struct {
	work   bool
	agent  string
	labels []string
	poll   time.Duration
}

func (s *session) newWatch() *cobra.Command {
	var opts watchOptions
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Check on every save, commit and schedule, and queue what is found",
		Long: `Stay in the foreground and fire triggers: at the start, when files change, when
you commit, and when a check's schedule says so. Findings are shown as they
appear, and queued once they are committed.

It also follows the pull requests of proposed tasks, and takes the issues whose
label you have imported or give with --label.

With --work, the tasks are run too, within the budgets in the settings. Their
commits wait for your review.`,
		Example: "  dojo watch\n  dojo watch --work --agent claude",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return s.watch(cmd.Context(), opts) },
	}
	cmd.Flags().BoolVar(&opts.work, "work", false, "also run the queued tasks")
	cmd.Flags().StringVar(&opts.agent, "agent", "", "with --work, the agent's `NAME`, or none for built-in fixes only")
	cmd.Flags().StringArrayVar(&opts.labels, "label", nil,
		"also take the issues that someone with write access gives the label `NAME` (repeatable)")
	cmd.Flags().DurationVar(&opts.poll, "poll", time.Minute, "how long to wait, as a `DURATION`, before asking the forge again")
	return cmd
}

func (s *session) watch(ctx context.Context, opts watchOptions) error {
	if opts.agent != "" && !opts.work {
		return fault.Input("usage", "--agent needs --work, without which no task is run")
	}
	if opts.poll < time.Second {
		return fault.Input("usage", "--poll is %v, and must be at least 1s", opts.poll)
	}
	if err := checkLabels(opts.labels); err != nil {
		return err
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
	chooser, err := resident.Chooser(ctx, app.AgentFlags{Agent: opts.agent}, s.consent(ctx, "Tasks may need an agent. "))
	if err != nil {
		return err
	}
	log := &watchLog{p: s.aside(), now: s.app.Now, root: repo.Git.Root}
	poll := trigger.Poll{Every: opts.poll, Ask: forgePoller(resident, opts.labels, log)}
	if !opts.work {
		return repo.Watcher(log, poll, nil).Run(ctx)
	}
	if _, err := repo.Referee(ctx); err != nil { // this fails if the commands are not trusted
		return err
	}
	if _, err := chooser.Choose(ctx); err != nil {
		return err
	}
	return repo.Watcher(log, poll, s.taskRunner(resident, opts.agent)).Run(ctx)
}

// forgePoller returns what a watcher calls to ask the forge for news. That reports whether any task has changed.
func forgePoller(resident *app.App, labels []string, log *watchLog) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		changed, err := app.WithFreshRepository(ctx, resident, func(repo *app.Repository) ([]task.Task, error) {
			return askForge(ctx, repo, labels)
		})
		log.changed(changed)
		return len(changed) > 0, err
	}
}

// taskRunner returns what a watcher calls to run the tasks that are ready. That reports whether any has left the queue.
func (s *session) taskRunner(resident *app.App, agentName string) func(context.Context) (bool, error) {
	live := s.progressLog()
	var rounds notify.Rounds
	return func(ctx context.Context) (bool, error) {
		result, err := app.WithFreshRepository(ctx, resident, func(repo *app.Repository) (work.Result, error) {
			result, err := workReady(ctx, repo, agentName, live.report)
			if rounds.IsNews(ctx, result, err) {
				repo.Notifier().Send(ctx, endNotice(ctx, result, err))
			}
			return result, err
		})
		for _, hold := range result.Held {
			resident.Warn("tasks are waiting: " + hold.Reason)
		}
		return result.Progressed(), err
	}
}

// askForge follows the pull requests and imports the labelled issues. It returns the tasks that are new or have changed.
func askForge(ctx context.Context, repo *app.Repository, labels []string) ([]task.Task, error) {
	pulls, err := repo.Pulls(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := pulls.Follow(ctx)
	if err != nil {
		return changed, err
	}
	if len(changed) > 0 {
		maintenance, err := repo.Maintenance(ctx)
		if err != nil {
			return changed, err
		}
		maintenance.Tidy(ctx)
	}
	remembered, err := repo.Labels().List()
	if err != nil {
		return changed, err
	}
	labels = slices.Concat(remembered, labels)
	slices.Sort(labels)
	imported, err := importIssues(ctx, repo, slices.Compact(labels))
	return append(changed, imported.Added...), err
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
	chooser, err := repo.Chooser(ctx, app.AgentFlags{Agent: agentName})
	if err != nil {
		return work.Result{}, err
	}
	service, err := repo.Work(ctx, report)
	if err != nil {
		return work.Result{}, err
	}
	return service.Run(ctx, work.Options{IDs: ids}, chooser)
}
