package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/sys/display"
)

func (s *session) triggerCommands() []*cobra.Command {
	return []*cobra.Command{s.newWatch(), s.newFire(), s.newCapabilities(), s.newHooks()}
}

func (s *session) newFire() *cobra.Command {
	return &cobra.Command{
		Use:   "fire TRIGGER [PATH...]",
		Short: "Run the checks that listen to a trigger, and queue their findings",
		Long: `Run the checks that listen to a trigger on the working tree, and queue those
of their findings that the commit at HEAD also has. No agent runs.

The triggers are init.startup, init.after_scan, git.pre_commit, git.post_commit,
cron.hourly, cron.daily, cron.weekly, cron.every:MINUTES, event.on:NAME, and,
with a path, file.on_create, file.on_modify and file.on_delete.

The exit code is 1 if there are defects, and 3 if a check failed.`,
		Example: "  dojo fire event.on:deploy\n  dojo fire file.on_modify src/app.py",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return s.fire(cmd.Context(), args[0], args[1:]) },
	}
}

func (s *session) fire(ctx context.Context, name string, typed []string) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	files, err := repo.Paths(typed...)
	if err != nil {
		return err
	}
	event, err := trigger.NewEvent(name, files)
	if err != nil {
		return err
	}
	triggers, err := repo.Triggers(ctx)
	if err != nil {
		return err
	}
	result, err := triggers.Fire(ctx, event)
	if err != nil {
		return err
	}
	s.show(result, func(p *printer) {
		if result.Checks == 0 {
			p.linef("No check listens to %s.", result.Trigger)
			p.next("dojo capabilities")
			return
		}
		p.findings(result.Report, false)
		p.linef("%s ran %s: %s.",
			result.Trigger, display.Count(result.Checks, "check"), display.Count(len(result.Findings), "finding"))
		p.queued(result)
		if len(result.Tasks) > 0 {
			p.next("dojo work")
		} else {
			p.next("dojo status")
		}
	})
	if result.Fault != nil {
		return result.Fault
	}
	if result.Count(check.Defect) > 0 {
		return errNo
	}
	return nil
}

// queued says what became of a firing's findings.
func (p *printer) queued(result trigger.Result) {
	for _, t := range result.Tasks {
		p.linef("%s  queued: %s", p.paint(strong, t.ID), firstLine(t.Title))
	}
	p.holds(result.Held)
	if n := len(result.Uncommitted); n > 0 {
		p.linef("%s", p.paint(quiet, "Not queued until committed: "+display.Count(n, "finding")+"."))
	}
	if len(result.Advice) > 0 {
		p.linef("Advice, which is not queued until you run `dojo work --type %s`:", result.Advice[0].Type)
		p.briefly(result.Advice)
	}
}
