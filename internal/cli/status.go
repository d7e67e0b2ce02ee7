package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newStatus() *cobra.Command {
	return &cobra.Command{
		Use:   "status [@project]",
		Short: "Show where things stand, and the next step",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return s.status(cmd.Context())
			}
			id := strings.TrimPrefix(args[0], "@")
			if err := project.CheckName(id); err != nil {
				return err
			}
			return s.statusOf(cmd.Context(), id)
		},
	}
}

func (s *session) status(ctx context.Context) error { return s.statusOf(ctx, "") }

func (s *session) statusOf(ctx context.Context, id string) error {
	overview, err := s.app.Status(ctx, id)
	if err != nil {
		return err
	}
	s.show(overview, func(p *printer) {
		switch shown, repository := overview.Project, overview.Repository; {
		case shown == nil && repository == nil:
			p.linef("This is not a git repository. Run dojo in one, or see it work in a temporary one.")
		case shown == nil:
			p.repository(repository)
		case repository == nil:
			p.project(shown, overview.Next)
		case shown.Elsewhere && id == "":
			p.repository(repository)
			p.blank()
			p.project(shown, overview.Next)
		default:
			p.project(shown, overview.Next)
			p.blank()
			p.repository(repository)
		}
		p.next(overview.Next)
	})
	return nil
}

// project leaves out the project's next step if it is the one that ends the screen.
func (p *printer) project(v *status.Project, next string) {
	phase := firstLine(string(v.Phase))
	if v.Archived {
		phase += ", archived"
	} else if !v.Active {
		phase += ", not the active project"
	}
	p.linef("%s  %s  %s", p.paint(strong, v.ID), phase, p.paint(quiet, shorten(v.Description)))
	if v.Elsewhere {
		p.linef("In the repository %s", v.Repository.Root)
	}
	tones := map[project.Status]tone{
		project.Completed:  good,
		project.InProgress: caution,
		project.Blocked:    bad,
		project.Pending:    quiet,
	}
	var rows [][]painted
	for _, t := range v.Tracks {
		standing := shorten(t.Standing())
		if t.Corrected() {
			standing += ", corrected since"
		}
		rows = append(rows, []painted{
			"  " + p.paint(strong, shorten(t.ID)), p.paint(tones[t.Status], standing), p.paint(plain, shorten(t.Name)),
			p.paint(quiet, shorten(t.Task)), p.paint(quiet, dependenciesText(t)),
		})
	}
	p.table(rows)
	if v.Pending != nil {
		p.linef("%s %s %s",
			p.paint(caution, "Pending for a connected agent:"), shorten(v.Pending.Skill), p.paint(quiet, shorten(v.Pending.Args)))
	}
	if len(v.Activity) > 0 {
		p.linef("Last activity: %s, %s", shorten(v.Activity[0].Summary), project.Date(v.Activity[0].Timestamp))
	}
	if v.Next != next {
		p.linef("Its next step: %s", v.Next)
	}
}

func (p *printer) repository(r *status.Repository) {
	p.linef("%s on %s", p.paint(strong, r.Root), cmp.Or(r.Branch, "a detached HEAD"))
	if scan := r.LastScan; scan != nil {
		p.linef("Last scan: %s at %s, %s",
			display.Count(scan.Defects, "defect"), git.Short(scan.Commit), scan.At.Local().Format("2 Jan 15:04"))
		p.holds(scan.Held)
	}
	p.linef("Tasks: %s", cmp.Or(tally(r.Tasks), "none"))
	if r.Spent != (task.Spend{}) {
		p.linef("Spent in the last 24 hours: %s", spend(r.Spent))
	}
	if r.WarmBytes > 0 {
		p.linef("Checkouts kept for the next run: %s", display.Bytes(r.WarmBytes))
	}
	p.actors(r.Actors)
	p.pauses(r.Pauses)
	if !r.Trusted {
		p.linef("%s", p.paint(caution, "The commands in .dojo/config.toml are not trusted yet."))
	}
}
