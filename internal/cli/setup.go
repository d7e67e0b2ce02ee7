package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check/capability"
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

Last, it offers a capability for each linter and type checker that the repository
configures: ESLint, Biome, tsc, ruff, mypy, pyright, golangci-lint, staticcheck and
clippy. Each is tried in a clean checkout, and written if it gives a result there.`,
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
	// Linters says what came of trying each.
	Linters []capability.Trial `json:"linters"`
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
	s.aside().proof(u.result.Proof)
	if err := u.offerLinters(ctx, opts); err != nil {
		return err
	}
	result := u.result
	if u.proposal.Change == setup.NoneFound && len(result.Capabilities) > 0 {
		next = "dojo check"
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
	if err != nil {
		return nil, err
	}
	needed := len(cfg.Verify.Commands) == 0 && !repo.SetupOffer().Made()
	if !needed || !s.canAsk() {
		return repo, nil
	}
	if _, err := repo.Git.Head(ctx); err != nil {
		return nil, err
	}
	plan, err := repo.Detect(ctx)
	if err != nil || !plan.HasTests() {
		return repo, err
	}
	u, err := s.beginSetup(repo, plan)
	switch {
	case fault.HasCode(err, "config"):
		return repo, nil // dojo cannot add to this settings file
	case err != nil:
		return nil, err
	case u.proposal.Change != setup.Added:
		return repo, nil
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
	if err := u.adopt(ctx); err != nil {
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
		p.rulings([]referee.Ruling{{Name: step.Name, Result: referee.Result(step.Result), Detail: step.Detail}})
	}
}
