package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

type setupOptions struct{ yes, noProve bool }

func (s *session) newSetup() *cobra.Command {
	var opts setupOptions
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Write and prove this repository's verify commands",
		Long: `Preview a .dojo/config.toml with the commands that install, build, test and check
this repository, then write and trust it. They come from its manifests, CI workflows,
tox settings, makefile and package scripts. Commands that the file already has are kept.

It then offers to prove them: they have to pass in a clean checkout of HEAD, and
their tests have to fail there when a source file is broken. The exit code is 1 if
they do not. A proposed linter or build step that fails there is left out.

Last, it offers a capability for ruff or golangci-lint, if the repository configures them.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.setup(cmd.Context(), opts) },
	}
	cmd.Flags().BoolVarP(&opts.yes, "yes", "y", false, "write, trust and prove without asking")
	cmd.Flags().BoolVar(&opts.noProve, "no-prove", false, "do not run the commands")
	cmd.AddCommand(s.newSetupOpenClaw())
	return cmd
}

type setupResult struct {
	Path    string      `json:"path"`
	Content string      `json:"content"`
	Written bool        `json:"written"`
	Trusted bool        `json:"trusted"`
	Proof   setup.Proof `json:"proof"`
	// Capabilities names those that were written.
	Capabilities []string `json:"capabilities"`
}

func (s *session) setup(ctx context.Context, opts setupOptions) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	plan, err := repo.Detect(ctx)
	if err != nil {
		return err
	}
	u, err := s.beginSetup(repo, plan)
	if err != nil {
		return err
	}
	next, err := u.offer(ctx, opts)
	if err != nil {
		return err
	}
	result := u.result
	s.aside().proof(result.Proof)
	if result.Capabilities, err = s.offerCapabilities(ctx, repo, opts.yes); err != nil {
		return err
	}
	s.show(result, func(p *printer) { p.next(next) })
	if result.Proof.Failed() {
		return errNo
	}
	return nil
}

// offerSetup asks, the first time that work runs on a terminal with no verify commands,
// whether to set them up. It returns the repository under the settings that it leaves.
func (s *session) offerSetup(ctx context.Context, repo *app.Repository) (*app.Repository, error) {
	cfg, err := repo.Config()
	if err != nil || !s.canAsk() || len(cfg.Verify.Commands) > 0 || repo.SetupOffer().Made() {
		return repo, err
	}
	if _, err := repo.Git.Head(ctx); err != nil {
		return nil, err
	}
	plan, err := repo.Detect(ctx)
	if err != nil {
		return nil, err
	}
	u, err := s.beginSetup(repo, plan)
	if fault.HasCode(err, "config") || err == nil && u.proposal.Change != setup.Added {
		return repo, nil // there is nothing that dojo can write
	}
	if err != nil {
		return nil, err
	}

	p := s.aside()
	p.linef("There are no verify commands yet, so no change would be tested. dojo proposes these.\n")
	u.preview()
	agreed, err := s.confirm(ctx, "Write this file, trust its commands and prove them now?")
	if err = errors.Join(err, repo.SetupOffer().Record()); err != nil {
		return nil, err
	}
	if !agreed {
		p.linef("Going on without. `dojo setup` does this at any time.\n")
		return repo, nil
	}
	if err := u.adopt(); err != nil {
		return nil, err
	}
	if err := u.prove(ctx); err != nil {
		return nil, err
	}
	p.proof(u.result.Proof)
	p.blank()
	if !u.result.Proof.Workable() {
		return nil, fault.Refused("setup", "no task was started: mend %s, then run `dojo setup`", config.RepoFile)
	}
	return u.repo, nil
}

// proof prints the steps of a proof as it prints a receipt's gates.
func (p *printer) proof(proof setup.Proof) {
	for _, step := range proof {
		p.verdicts([]referee.Verdict{{Name: step.Name, Result: referee.Result(step.Result), Detail: step.Detail}})
	}
}
