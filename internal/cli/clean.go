package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/display"
)

func (s *session) newClean() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Remove the checkouts that are kept between runs",
		Long: `Remove this repository's warm checkouts, so that the next run installs afresh.
No task's work and no review checkout is touched.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.clean(cmd.Context(), all) },
	}
	cmd.Flags().BoolVar(&all, "all", false, "remove those of your other repositories too")
	return cmd
}

func (s *session) clean(ctx context.Context, all bool) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	removed, err := repo.Clean(all)
	if err != nil {
		return err
	}
	s.show(struct {
		Removed []workspace.Warm `json:"removed"`
	}{removed}, func(p *printer) {
		p.linef("Removed %s, of %s.", display.Count(len(removed), "checkout"), display.Bytes(workspace.Size(removed)))
		p.next("dojo work")
	})
	return nil
}
