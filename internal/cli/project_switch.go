package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/plan/project"
)

func (s *session) newSwitch() *cobra.Command {
	var here bool
	cmd := &cobra.Command{
		Use:   "switch NAME",
		Short: "Make a project the active one",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			active, err := s.switchProject(cmd.Context(), strings.TrimPrefix(args[0], "@"), here)
			if err != nil {
				return err
			}
			s.showProject(active, func(p *printer) {
				p.linef("%s is the active project. Phase: %s.", p.paint(strong, active.ID), active.Phase)
				if here {
					p.linef("It belongs to the repository %s.", active.Home().Root)
				}
				p.next("dojo status")
			})
			return nil
		},
	}
	cmd.Flags().BoolVar(&here, "here", false, "also record that the project belongs to this repository, as after moving it")
	return cmd
}

func (s *session) switchProject(ctx context.Context, name string, here bool) (*project.Project, error) {
	planner, err := s.app.Planner(ctx)
	if err != nil {
		return nil, err
	}
	if !here {
		return planner.Switch(ctx, name, nil)
	}
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return nil, err
	}
	return planner.Switch(ctx, name, repo.Git)
}
