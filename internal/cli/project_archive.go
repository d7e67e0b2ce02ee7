package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/plan/project"
)

func (s *session) newArchive() *cobra.Command {
	var undo bool
	cmd := &cobra.Command{
		Use:   "archive NAME",
		Short: "Put a project away, or bring it back",
		Long:  "Hide a project from the list and refuse changes to it. Its files stay where they are.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, err := s.app.Projects(cmd.Context())
			if err != nil {
				return err
			}
			meta, err := store.Archive(cmd.Context(), strings.TrimPrefix(args[0], "@"), !undo)
			if err != nil {
				return err
			}
			s.show(map[string]project.Metadata{"project": meta}, func(p *printer) {
				if undo {
					p.linef("%s is back.", p.paint(strong, meta.ID))
					p.next("dojo switch " + meta.ID)
				} else {
					p.linef("Archived %s. Its files stay, and `dojo archive %s --undo` brings it back.",
						p.paint(strong, meta.ID), meta.ID)
					p.next("dojo list")
				}
			})
			return nil
		},
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "bring an archived project back")
	return cmd
}
