package cli

import (
	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/display"
)

func (s *session) newInit() *cobra.Command {
	var description, from string
	cmd := &cobra.Command{
		Use:   "init NAME",
		Short: "Start a project",
		Long: `Start a project and make it the active one. Inside a repository, the project
belongs to that repository. NAME is 2 to 64 lower-case letters, digits and hyphens.`,
		Example: `  dojo init tide-tables --desc "Offline tide tables for sea kayakers"
  dojo init tide-tables --from 3fa9      carry over a thinking session`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			planner, err := s.app.Planner(cmd.Context())
			if err != nil {
				return err
			}
			made, err := planner.Init(cmd.Context(), args[0], description, from)
			if err != nil {
				return err
			}
			s.showProject(made, func(p *printer) {
				p.linef("Created %s in %s. It is the active project.", p.paint(strong, made.ID), made.Dir)
				if home := made.Home(); home != nil {
					p.linef("It belongs to the repository %s.", home.Root)
				}
				if t := made.Thinking; from != "" {
					p.linef("From session %s: %s, %s and %s.", t.Session, display.Count(len(made.Decisions), "decision"),
						display.Count(len(t.Assumptions)+len(t.Challenged), "assumption"), display.Count(len(t.Routes), "route"))
				}
				p.next(made.Next().Command)
			})
			return nil
		},
	}
	cmd.Flags().StringVar(&description, "desc", "", "describe the project in `TEXT`")
	cmd.Flags().StringVar(&from, "from", "", "carry over the decisions, assumptions, routes and plan of a thinking `SESSION`")
	return cmd
}

// showProject is show for the commands whose result is a project.
func (s *session) showProject(p *project.Project, human func(*printer)) {
	s.show(map[string]*status.Project{"project": status.OfProject(p)}, human)
}
