package cli

import (
	"context"
	"slices"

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
	Path    string            `json:"path"`
	Content string            `json:"content"`
	Written bool              `json:"written"`
	Trusted bool              `json:"trusted"`
	Proof   []referee.Verdict `json:"proof"`
	// Capabilities names those that were written.
	Capabilities []string `json:"capabilities"`
}

func (s *session) setup(ctx context.Context, opts setupOptions) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	proposal, err := repo.Propose(ctx)
	if err != nil {
		return err
	}
	result := setupResult{Path: config.RepoFile, Content: string(proposal.File.Content), Proof: []referee.Verdict{}}
	next, err := s.adopt(ctx, repo, proposal, opts, &result)
	if err != nil {
		return err
	}
	s.aside().verdicts(result.Proof)
	if result.Capabilities, err = s.offerCapabilities(ctx, repo, opts.yes); err != nil {
		return err
	}
	s.show(result, func(p *printer) { p.next(next) })
	if slices.ContainsFunc(result.Proof, func(v referee.Verdict) bool { return v.Result == referee.Fail }) {
		return errNo
	}
	return nil
}

// adopt takes the proposal as far as the user agrees to, and returns the next step.
func (s *session) adopt(ctx context.Context, repo *app.Repository, proposal app.Proposal, opts setupOptions, result *setupResult) (string, error) {
	p := s.aside()
	if proposal.Empty {
		p.linef("dojo recognises no test command here, and wrote nothing. Put your own in %s:\n", config.RepoFile)
		p.block("  ", plain, "[verify]\ncommands = [\"make test\"]")
		return "dojo setup", nil
	}
	question := "Trust these commands?"
	if proposal.New {
		question = "Write this file, and trust its commands?"
	}
	p.linef("%s\n", p.paint(strong, config.RepoFile))
	p.block("  ", plain, result.Content)
	p.blank()
	if agreed, err := s.agree(ctx, opts.yes, question); !agreed {
		p.linef("That was a preview. Nothing was written or trusted.")
		return "dojo setup --yes", err
	}
	if err := repo.Adopt(proposal); err != nil {
		return "", err
	}
	if result.Written, result.Trusted = proposal.New, true; proposal.New {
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
	judge, err := repo.Referee(ctx)
	if err != nil {
		return "", err
	}
	p.linef("Proving the commands in a clean checkout of HEAD...")
	result.Proof, err = setup.Prove(ctx, judge)
	if slices.ContainsFunc(result.Proof, func(v referee.Verdict) bool { return v.Result == referee.Fail }) {
		return "mend " + config.RepoFile + ", then dojo setup", err
	}
	return "dojo work", err
}
