package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/config"
)

type setupOptions struct{ yes, noProve bool }

func (s *session) newSetup() *cobra.Command {
	var opts setupOptions
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Write and prove this repository's verify commands",
		Long: `Preview a .dojo/config.toml with the install and test commands that dojo
recognises, then write and trust it. Commands that the file already has are kept.

It then offers to prove them: they have to pass in a clean checkout of HEAD, and
fail there when a source file is broken. The exit code is 1 if they do not.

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
	files, err := repo.Trees.Working(ctx)
	if err != nil {
		return err
	}
	found, err := setup.Detect(ctx, files)
	if err != nil {
		return err
	}
	proposal, err := propose(repo, found)
	if err != nil {
		return err
	}
	result := setupResult{Path: config.RepoFile, Content: string(proposal.File.Content), Proof: setup.Proof{}}
	next, err := s.offerProposal(ctx, repo, proposal, opts, &result)
	if err != nil {
		return err
	}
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

// offerProposal takes the proposal as far as the user agrees to, and returns the next step.
func (s *session) offerProposal(
	ctx context.Context, repo *app.Repository, proposal setup.Proposal, opts setupOptions, result *setupResult,
) (string, error) {
	p := s.aside()
	if proposal.Change == setup.NoneFound {
		p.linef("dojo recognises no test command here, and wrote nothing. Put your own in %s:\n", config.RepoFile)
		p.block("  ", plain, "[verify]\ncommands = [\"make test\"]")
		return "dojo setup", nil
	}
	question := "Trust these commands?"
	if proposal.Change == setup.Added {
		question = "Write this file, and trust its commands?"
	}
	p.linef("%s\n", p.paint(strong, config.RepoFile))
	p.block("  ", plain, result.Content)
	p.blank()
	if agreed, err := s.agree(ctx, opts.yes, question); !agreed {
		p.linef("That was a preview. Nothing was written or trusted.")
		return "dojo setup --yes", err
	}
	repo, err := adopt(repo, proposal)
	if err != nil {
		return "", err
	}
	result.Written = proposal.Change == setup.Added
	result.Trusted = true
	if result.Written {
		p.linef("Wrote and trusted %s. Commit it: `dojo verify` reads the committed one.", config.RepoFile)
	} else {
		p.linef("Trusted %s.", config.RepoFile)
	}

	head, err := repo.Git.Resolve(ctx, "HEAD")
	if err != nil || head == "" || opts.noProve {
		p.linef("The commands are not proven. `dojo setup` proves them on the commit at HEAD.")
		return "dojo work", err
	}
	if agreed, err := s.agree(ctx, opts.yes, "Prove them now? They run a few times, in a clean checkout."); !agreed {
		return "dojo work", err
	}
	prover, err := repo.Prover(ctx)
	if err != nil {
		return "", err
	}
	p.linef("Proving the commands in a clean checkout of HEAD...")
	result.Proof, err = prover.Prove(ctx)
	if result.Proof.Failed() {
		return "mend " + config.RepoFile + ", then dojo setup", err
	}
	return "dojo work", err
}

func propose(repo *app.Repository, found config.Verify) (setup.Proposal, error) {
	file, err := repo.ConfigFile()
	if err != nil {
		return setup.Proposal{}, err
	}
	return setup.Propose(file, found)
}

// adopt writes and trusts a proposal, and returns the repository under it.
func adopt(repo *app.Repository, proposal setup.Proposal) (*app.Repository, error) {
	repo, err := repo.With(proposal.File)
	if err != nil {
		return nil, err
	}
	cfg, err := repo.Config()
	if err != nil {
		return nil, err
	}
	return repo, proposal.Adopt(repo.Git.Root, cfg, repo.Trust)
}

// proof prints the steps of a proof as it prints a receipt's gates.
func (p *printer) proof(proof setup.Proof) {
	for _, step := range proof {
		p.verdicts([]referee.Verdict{{Name: step.Name, Result: referee.Result(step.Result), Detail: step.Detail}})
	}
}
