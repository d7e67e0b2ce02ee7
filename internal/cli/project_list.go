package cli

import (
	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/plan/project"
)

func (s *session) newList() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the projects",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := s.app.Projects(cmd.Context())
			if err != nil {
				return err
			}
			listing, err := store.List(all)
			if err != nil {
				return err
			}
			s.show(listing, func(p *printer) { p.projects(listing) })
			return nil
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "include archived projects")
	return cmd
}

func (p *printer) projects(listing project.Listing) {
	var rows [][]painted
	for _, m := range listing.Projects {
		var note painted
		if m.Archived {
			note = p.paint(quiet, "archived")
		} else if listing.Active != nil && *listing.Active == m.ID {
			note = p.paint(good, "active")
		}
		rows = append(rows, []painted{
			p.paint(strong, m.ID), p.paint(plain, firstLine(string(m.Phase))), p.paint(quiet, project.Date(m.LastAccessedAt)),
			note, p.paint(plain, shorten(m.Description)),
		})
	}
	p.table(rows)
	switch {
	case len(rows) == 0:
		p.linef("There are no projects.")
		p.next("dojo init NAME")
	case listing.Active == nil:
		p.next("dojo switch NAME")
	default:
		p.next("dojo status")
	}
}

// shorten cuts text to one line of at most 60 characters, to fit a table's row.
func shorten(text string) string {
	const most = 60
	if runes := []rune(project.Line(text)); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return project.Line(text)
}
