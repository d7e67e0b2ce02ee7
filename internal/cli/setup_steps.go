package cli

import (
	"context"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/sys/config"
)

// A setupRun takes a repository's verify commands from a proposal to a proof.
type setupRun struct {
	session *session
	// repo has the proposal's settings once that is adopted.
	repo *app.Repository
	// original is the settings file as it was found.
	original config.File
	plan     setup.Plan
	proposal setup.Proposal
	result   setupResult
}

func (s *session) beginSetup(repo *app.Repository, plan setup.Plan) (*setupRun, error) {
	original, err := repo.ConfigFile()
	if err != nil {
		return nil, err
	}
	result := setupResult{Path: config.RepoFile, Proof: setup.Proof{}, Capabilities: []string{}, Linters: []capability.Trial{}}
	u := &setupRun{session: s, repo: repo, original: original, result: result}
	return u, u.propose(plan)
}

func (u *setupRun) propose(plan setup.Plan) (err error) {
	u.plan = plan
	u.proposal, err = setup.Propose(u.original, plan)
	u.result.Content = string(u.proposal.File.Content)
	return err
}

// offer goes as far as the user agrees to, and returns the next step.
func (u *setupRun) offer(ctx context.Context, opts setupOptions) (string, error) {
	s, p := u.session, u.session.aside()
	if u.proposal.Change == setup.NoneFound {
		p.linef("dojo recognises no test command here, and wrote nothing. Put your own in %s:\n", config.RepoFile)
		p.block("  ", plain, "[verify]\ncommands = [\"make test\"]")
		return "add your test command, then dojo setup", nil
	}
	if u.installsOnly() {
		p.linef("dojo recognises no test command here. These only install what the linters need: add your own under commands.\n")
	}
	question := "Trust these commands?"
	if u.proposal.Change == setup.Added {
		question = "Write this file, and trust its commands?"
	}
	u.preview()
	if agreed, err := s.agree(ctx, opts.yes, question); !agreed {
		p.linef("That was a preview. Nothing was written or trusted.")
		return "dojo setup --yes", err
	}
	if err := u.adopt(ctx); err != nil {
		return "", err
	}

	head, err := u.repo.Git.Resolve(ctx, "HEAD")
	if err != nil || head == "" || opts.noProve {
		p.linef("The commands are not proven. `dojo setup` proves them on the commit at HEAD.")
		return "dojo work", err
	}
	if agreed, err := s.agree(ctx, opts.yes, "Prove them now? They run a few times, in a clean checkout."); !agreed {
		return "dojo work", err
	}
	err = u.prove(ctx)
	if !u.result.Proof.Workable() {
		return "mend " + config.RepoFile + ", then dojo setup", err
	}
	return "dojo work", err
}

// installsOnly reports whether the proposal adds set-up commands, and nothing that tests.
func (u *setupRun) installsOnly() bool { return u.proposal.Change == setup.Added && !u.plan.HasTests() }

// preview shows every command that may run if the user agrees.
func (u *setupRun) preview() {
	p := u.session.aside()
	p.linef("%s\n", p.paint(strong, config.RepoFile))
	p.block("  ", plain, u.result.Content)
	p.blank()
	if others := u.plan.Alternatives(); len(others) > 0 && u.proposal.Change == setup.Added {
		p.linef("In place of one that fails, the proof may try:")
		for _, command := range others {
			p.linef("  %s", command)
		}
		p.blank()
	}
}

func (u *setupRun) adopt(ctx context.Context) error {
	if err := u.store(); err != nil {
		return err
	}
	if !u.result.Written {
		u.session.aside().linef("Trusted %s.", config.RepoFile)
		return nil
	}
	u.session.aside().linef("Wrote and trusted %s. Commit it: `dojo verify` reads the committed one.", config.RepoFile)
	// Git exits with 1 for a path that it does not ignore.
	_, err := u.repo.Git.WithEnv("GIT_LITERAL_PATHSPECS=0").Run(ctx, "check-ignore", "--quiet", config.RepoFile)
	if err == nil {
		u.session.warn("git ignores that file here, so add it with `git add -f .dojo`")
	}
	return nil
}

// store writes and trusts the proposal.
func (u *setupRun) store() (err error) {
	if u.repo, err = u.repo.With(u.proposal.File); err != nil {
		return err
	}
	cfg, err := u.repo.Config()
	if err != nil {
		return err
	}
	u.result.Written = u.proposal.Change == setup.Added
	u.result.Trusted = true
	return u.proposal.Adopt(u.repo.Git.Root, cfg, u.repo.Trust)
}

func (u *setupRun) prove(ctx context.Context) error {
	p := u.session.aside()
	prover, err := u.repo.Prover(ctx, func(text string) { p.linef("%s", text) })
	if err != nil {
		return err
	}
	p.linef("Proving the commands in a clean checkout of HEAD...")
	installsOnly := u.installsOnly()
	if u.proposal.Change == setup.Added {
		if err := u.fit(ctx, prover); err != nil || installsOnly {
			return err
		}
	}
	cfg, err := u.repo.Config()
	if err != nil {
		return err
	}
	u.result.Proof, err = prover.Prove(ctx, cfg.Verify)
	return err
}

// fit tries the commands that dojo proposed, and writes the file again if some had to go.
func (u *setupRun) fit(ctx context.Context, prover *setup.Prover) error {
	fitted, err := prover.Fit(ctx, u.plan)
	if err != nil || len(fitted.Notes) == 0 {
		return err
	}
	if err := u.propose(fitted); err != nil {
		return err
	}
	u.session.aside().linef("Wrote and trusted %s again, with those changes.", config.RepoFile)
	return u.store()
}
