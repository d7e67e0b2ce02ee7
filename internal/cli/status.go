package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/git"
	"github.com/dojo/dojo/internal/status"
	"github.com/dojo/dojo/internal/task"
)

func (s *session) newStatus() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show where things stand, and the next step",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return s.status(cmd.Context()) },
	}
}

func (s *session) status(ctx context.Context) error {
	overview, err := s.app.Status(ctx)
	if err != nil {
		return err
	}
	s.show(overview, func(p *printer) {
		if overview.Repository == nil {
			p.linef("This is not a git repository. Run dojo in one, or see it work in a temporary one.")
		} else {
			p.repository(overview.Repository)
		}
		p.next(overview.Next)
	})
	return nil
}

func (p *printer) repository(r *status.Repository) {
	p.linef("%s on %s", p.paint(strong, r.Root), cmp.Or(r.Branch, "a detached HEAD"))
	if scan := r.LastScan; scan != nil {
		p.linef("Last scan: %s at %s, %s", count(scan.Defects, "defect"), git.Short(scan.Commit), scan.At.Local().Format("2 Jan 15:04"))
		p.holds(scan.Held)
	}
	p.linef("Tasks: %s", cmp.Or(tally(r.Tasks), "none"))
	if r.Spent != (task.Spend{}) {
		p.linef("Spent in the last 24 hours: %s", spend(r.Spent))
	}
	p.actors(r.Actors)
	p.pauses(r.Pauses)
	if !r.Trusted {
		p.linef("%s", p.paint(caution, "The commands in .dojo/config.toml are not trusted yet."))
	}
}
