package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
)

func (s *session) newTrust() *cobra.Command {
	var yes bool
	var rev string
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Allow this repository's commands to run",
		Long: `Show the commands in .dojo/config.toml, the capabilities, and the acceptance commands
that a model or a tool call wrote, and record that they may run in this clone.
If they change, dojo asks again. In CI, set DOJO_TRUST=1 instead.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.trust(cmd.Context(), rev, yes) },
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "trust them without asking")
	cmd.Flags().StringVar(&rev, "base", "", "trust the commands at `REV`, for dojo verify --base (default: the working tree's)")
	return cmd
}

func (s *session) trust(ctx context.Context, rev string, yes bool) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	if rev != "" {
		if repo, _, err = repo.At(ctx, rev); err != nil {
			return err
		}
	}
	grants, err := repo.Grants(ctx)
	if err != nil {
		return err
	}
	ofTracks, err := repo.TrackGrants(ctx)
	if err != nil {
		return err
	}
	grants = append(grants, ofTracks...)
	switch agreed, err := s.grant(ctx, repo, grants, yes); {
	case err != nil:
		return err
	case !agreed && s.canAsk():
		return fault.Refused("untrusted", "nothing was trusted")
	case !agreed:
		return fault.Input("usage", "there is no terminal to ask on: to trust these commands, run `dojo trust --yes`")
	}
	s.show(struct {
		Trusted  bool     `json:"trusted"`
		Commands []string `json:"commands"`
	}{true, append([]string{}, slices.Concat(grants...)...)}, func(p *printer) {
		if len(grants) == 0 {
			p.linef("There are no commands here that need your trust.")
		} else {
			p.linef("They are trusted in this clone.")
		}
		p.next("dojo work")
	})
	return nil
}

// grant shows commands and, if the user agrees, records their trust. It reports whether all are trusted now.
func (s *session) grant(ctx context.Context, repo *app.Repository, grants [][]string, yes bool) (bool, error) {
	if len(grants) > 0 {
		s.aside().linef("These come from the repository, or from a task that you did not write:")
	}
	for _, line := range slices.Concat(grants...) {
		s.aside().linef("  %s", line)
	}
	anyUntrusted := slices.ContainsFunc(grants, func(g []string) bool { return !repo.Trust.Trusted(g) })
	if !yes && !anyUntrusted {
		return true, nil
	}
	if agreed, err := s.agree(ctx, yes, "Let them run in this clone, with your permissions?"); !agreed {
		return false, err
	}
	for _, grant := range grants {
		if err := repo.Trust.Grant(grant); err != nil {
			return false, err
		}
	}
	return true, nil
}
