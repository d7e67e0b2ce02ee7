package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/config"
	"github.com/dojo/dojo/internal/fault"
)

func (s *session) newTrust() *cobra.Command {
	var yes bool
	var rev string
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Allow this repository's commands to run",
		Long: `Show the commands that .dojo/config.toml defines, and record that they may run
in this clone. If they change, dojo asks again. In CI, set DOJO_TRUST=1 instead.`,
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
		if _, err := repo.UseCommit(ctx, rev); err != nil {
			return err
		}
	}
	cfg, err := repo.Config()
	if err != nil {
		return err
	}
	if len(cfg.Commands) > 0 {
		s.aside().linef("%s defines:", config.RepoFile)
		for _, line := range cfg.Commands {
			s.aside().linef("  %s", line)
		}
		agreed, err := s.agree(ctx, yes || repo.Trust.Trusted(cfg.Commands), "Let these run in this clone, with your permissions?")
		switch {
		case err != nil:
			return err
		case !agreed && s.canAsk():
			return fault.Refused("untrusted", "nothing was trusted")
		case !agreed:
			return fault.Input("usage", "there is no terminal to ask on: to trust these commands, run `dojo trust --yes`")
		}
		if yes || !repo.Trust.Everything {
			if err := repo.Trust.Grant(cfg.Commands); err != nil {
				return err
			}
		}
	}
	s.show(struct {
		Trusted  bool     `json:"trusted"`
		Commands []string `json:"commands"`
	}{true, append([]string{}, cfg.Commands...)}, func(p *printer) {
		if len(cfg.Commands) == 0 {
			p.linef("This repository defines no commands, so there is nothing to trust.")
		} else {
			p.linef("They are trusted in this clone.")
		}
		p.next("dojo work")
	})
	return nil
}
