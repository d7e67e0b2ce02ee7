package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/plan/commission"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/display"
)

type commissionOptions struct {
	commission.Options
	agent string
	yes   bool
}

func (s *session) newCommission() *cobra.Command {
	var opts commissionOptions
	cmd := &cobra.Command{
		Use:   "commission [TEXT] [@PROJECT]",
		Short: "Turn a project's tracks into tasks",
		Long: `Write a prompt and create a task for each track that has none. With no agent CLI
or model, the prompt is assembled from the specification and the track. A track
that you have changed since, and that has not landed, has its task corrected.

A model wrote the tracks' acceptance commands, so they are shown to you, and run
only once you have trusted them. Each is tried before anything is spent. If one
already passes, or cannot run, nothing is commissioned.`,
		Example: "  dojo commission\n  dojo commission @shop --revise \"use the standard library only\"",
		RunE:    func(cmd *cobra.Command, args []string) error { return s.commission(cmd.Context(), opts, args) },
	}
	cmd.Flags().StringVar(&opts.Revision, "revise", "", "rework the prompts of the tracks that are not built yet, as `TEXT` says")
	cmd.Flags().StringVar(&opts.agent, "agent", "", "the `NAME` of the agent CLI that writes the prompts, or none")
	cmd.Flags().BoolVarP(&opts.yes, "yes", "y", false,
		"trust the commands, and write the proposed verify commands, without asking")
	return cmd
}

func (s *session) commission(ctx context.Context, opts commissionOptions, args []string) error {
	projects, err := s.app.Projects(ctx)
	if err != nil {
		return err
	}
	if opts.Project, args, err = projects.Mention(args); err != nil {
		return err
	}
	opts.Request = strings.Join(args, " ")
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	open := func() (*commission.Service, error) {
		report := func(step string) { s.aside().linef("%s", step) }
		return repo.Commission(ctx, opts.Project, opts.agent, s.consent(ctx, ""), report)
	}
	service, err := open()
	if err != nil {
		return err
	}
	if repo, err = s.offerCommands(ctx, repo, service, opts); err != nil {
		return err
	}
	// The settings may be new, and the acceptance commands are tried under them.
	if service, err = open(); err != nil {
		return err
	}
	result, err := service.Run(ctx, opts.Options)
	if err != nil {
		return err
	}
	commissioned, err := projects.View(ctx, result.Project)
	if err != nil {
		return err
	}
	s.show(result, func(p *printer) {
		p.tasks(result.Tasks)
		p.linef("Added %s for %s.", display.Count(result.Added, "task"), result.Project)
		if result.Corrected > 0 {
			p.linef("Corrected %s.", display.Count(result.Corrected, "task"))
		}
		if result.Assembled > 0 {
			p.linef("No model wrote the prompts: dojo assembled them from the specification and the tracks.")
		}
		p.next(commissioned.Next().Command)
	})
	return nil
}

// offerCommands shows the commands that came with the tracks, and asks for trust in them.
// It returns the repository under the settings that then hold.
func (s *session) offerCommands(
	ctx context.Context, repo *app.Repository, service *commission.Service, opts commissionOptions,
) (*app.Repository, error) {
	verify, ofTracks, err := service.Commands(ctx, opts.Project)
	if err != nil {
		return nil, err
	}
	if repo, err = s.offerVerify(ctx, repo, verify, opts.yes); err != nil {
		return nil, err
	}
	grants, err := repo.Grants(ctx)
	if err != nil {
		return nil, err
	}
	_, err = s.grant(ctx, repo, slices.DeleteFunc(append(grants, ofTracks...), repo.Trust.Trusted), opts.yes)
	return repo, err
}

// offerVerify proposes the commands that came with the tracks to a repository
// that has none. It returns the repository under the settings that then hold.
func (s *session) offerVerify(
	ctx context.Context, repo *app.Repository, proposed project.Verify, yes bool,
) (*app.Repository, error) {
	if len(proposed.Commands) == 0 {
		return repo, nil
	}
	u, err := s.beginSetup(repo, setup.PlanOf(proposed.Setup, proposed.Commands))
	if err != nil {
		s.warn(err.Error())
		return repo, nil
	}
	if u.proposal.Change != setup.Added {
		return repo, nil
	}
	p := s.aside()
	p.linef("This repository has no verify commands. A model has proposed these, for %s:\n", p.paint(strong, config.RepoFile))
	p.block("  ", plain, u.result.Content)
	p.blank()
	if agreed, err := s.agree(ctx, yes, "Write this file, and trust its commands?"); !agreed {
		p.linef("It was not written. `dojo commission --yes` writes it.")
		return repo, err
	}
	err = u.store()
	return u.repo, err
}
