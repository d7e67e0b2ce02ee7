package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/sys/display"
)

func (u *setupRun) linterOffers(ctx context.Context) ([]capability.Offer, error) {
	files, err := u.repo.Trees.Working(ctx)
	if err != nil {
		return nil, err
	}
	existing, err := u.repo.Declared(ctx)
	if err != nil {
		return nil, err
	}
	// In a preview, the linters are offered as they would be under the proposal.
	proposed, err := u.repo.With(u.proposal.File)
	if err != nil {
		return nil, err
	}
	cfg, err := proposed.Config()
	if err != nil {
		return nil, err
	}
	survey := setup.NewSurvey(ctx, files, u.session.app.Env)
	return capability.Offers(survey, app.Toolchains(), cfg.Verify, existing), survey.Files.Err()
}

// offerLinters previews a capability for each linter that the repository configures, and writes those that the user agrees to.
func (u *setupRun) offerLinters(ctx context.Context, opts setupOptions) error {
	offers, err := u.linterOffers(ctx)
	if err != nil {
		return err
	}
	for _, offer := range offers {
		if len(offer.Lints) == 0 {
			u.session.aside().linef("\nThis repository configures %s. With that on your PATH, or installed by verify.setup, "+
				"`dojo setup` can make its findings tasks.", offer.Linter.Name)
			continue
		}
		if err := u.offerLinter(ctx, offer, opts); err != nil {
			return err
		}
	}
	return nil
}

func (u *setupRun) offerLinter(ctx context.Context, offer capability.Offer, opts setupOptions) error {
	commit, err := u.commitToTry(ctx, opts)
	if err != nil {
		return err
	}
	if err := u.previewLinter(offer, commit != ""); err != nil {
		return err
	}
	question := "Write it, and trust it?"
	if commit != "" {
		question = "Try it in a clean checkout, and then write and trust it?"
	}
	if agreed, err := u.session.agree(ctx, opts.yes, question); !agreed {
		return err
	}
	if commit != "" {
		if offer, err = u.tryLinter(ctx, offer, commit); err != nil || len(offer.Lints) == 0 {
			return err
		}
	}

	written, err := offer.Capability()
	if err != nil {
		return err
	}
	if err := written.Install(u.repo.Git.Root, u.repo.Trust); err != nil {
		return err
	}
	u.session.aside().linef("Wrote and trusted %s.", written.Dir)
	u.result.Capabilities = append(u.result.Capabilities, written.Name)
	return nil
}

// commitToTry returns the commit to try linters on. It is "" if there is none, or if its checkout may not be set up.
func (u *setupRun) commitToTry(ctx context.Context, opts setupOptions) (string, error) {
	cfg, err := u.repo.Config()
	if err != nil {
		return "", err
	}
	declined := u.proposal.Change == setup.Added && !u.result.Written
	if opts.noProve || declined || !u.repo.Trust.Trusted(cfg.Commands) {
		return "", nil
	}
	return u.repo.Git.Resolve(ctx, "HEAD")
}

// previewLinter shows every command that may run if the user agrees.
func (u *setupRun) previewLinter(offer capability.Offer, tried bool) error {
	preview, err := offer.Capability()
	if err != nil {
		return err
	}
	p := u.session.aside()
	for _, name := range slices.Sorted(maps.Keys(preview.Files)) {
		p.linef("\n%s, which makes what %s finds into tasks\n", p.paint(strong, name), preview.Name)
		p.block("  ", plain, string(preview.Files[name].Content))
	}
	p.blank()
	if others := offer.Alternatives(); tried && len(others) > 0 {
		p.linef("In place of one that gives no result, dojo may try:")
		for _, command := range others {
			p.linef("  %s", command)
		}
		p.blank()
	}
	return nil
}

// tryLinter returns as much of an offer as works on a commit.
func (u *setupRun) tryLinter(ctx context.Context, offer capability.Offer, commit string) (capability.Offer, error) {
	set, err := u.repo.Capabilities(ctx)
	if err != nil {
		return offer, err
	}
	working, trials, err := set.Try(ctx, offer, commit)
	p := u.session.aside()
	for _, trial := range trials {
		name := trial.Linter
		if trial.Dir != "." {
			name += " in " + display.OneLine(trial.Dir)
		}
		if trial.Fault == "" {
			p.linef("%s reports %s.", name, display.Count(trial.Findings, "finding"))
			continue
		}
		p.linef("%s is left out, since it gives no result in a clean checkout:", name)
		p.block("  ", plain, trial.Fault)
	}
	u.result.Linters = append(u.result.Linters, trials...)
	return working, err
}
