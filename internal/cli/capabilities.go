package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/proc"
)

func (s *session) newCapabilities() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capabilities",
		Short: "List the repository's own checks",
		Long:  "List the repository's own checks, with their triggers, latest results and circuit breakers.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return s.capabilities(cmd.Context(), nil) },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "new NAME",
		Short: "Write a working capability to start from",
		Args:  needsOne("a name for the capability"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.capabilities(cmd.Context(), func(repo *app.Repository) error {
				example, err := capability.Example(args[0])
				if err == nil {
					err = example.Install(repo.Git.Root, repo.Trust)
				}
				if err == nil {
					s.aside().linef("Wrote and trusted %s. After you edit it, run `dojo trust`.\n", example.Dir)
				}
				return err
			})
		},
	}, &cobra.Command{
		Use:   "reset [NAME...]",
		Short: "Close the circuit breaker of some checks, or of all",
		RunE: func(cmd *cobra.Command, names []string) error {
			return s.capabilities(cmd.Context(), func(repo *app.Repository) error {
				set, err := repo.Capabilities(cmd.Context())
				if err != nil {
					return err
				}
				return set.Reset(cmd.Context(), names...)
			})
		},
	})
	return cmd
}

// capabilities lists the checks, after doing first if there is one.
func (s *session) capabilities(ctx context.Context, first func(*app.Repository) error) error {
	repo, err := s.app.Repository(ctx)
	if err == nil && first != nil {
		err = first(repo)
	}
	if err != nil {
		return err
	}
	set, err := repo.Capabilities(ctx)
	if err != nil {
		return err
	}
	checks := set.List()
	s.show(map[string][]capability.Listed{"checks": checks}, func(p *printer) {
		p.checks(checks)
		switch {
		case len(checks) == 0:
			p.linef("This repository has no capabilities. One makes any linter or script a source of tasks.")
			p.next("dojo setup, or dojo capabilities new NAME")
		case len(set.Untrusted()) > 0:
			p.next("dojo trust")
		default:
			p.next("dojo check")
		}
	})
	return nil
}

func (p *printer) checks(checks []capability.Listed) {
	var rows [][]painted
	for _, c := range checks {
		result := p.paint(quiet, "not run yet")
		when := c.At.Local().Format(", 2 Jan 15:04")
		switch {
		case !c.Trusted:
			result = p.paint(caution, "not trusted")
		case c.Open:
			result = p.paint(bad, "breaker open until "+c.OpenUntil.Local().Format("15:04")+": "+firstLine(c.Detail))
		case c.Detail != "":
			result = p.paint(bad, "fault"+when+": "+firstLine(c.Detail))
		case c.Findings > 0:
			result = p.paint(caution, display.Count(c.Findings, "finding")+when)
		case c.Result != "":
			result = p.paint(good, string(c.Result)+when)
		}
		triggers := strings.Trim(fmt.Sprint(c.Triggers), "[]")
		rows = append(rows, []painted{p.paint(strong, c.Name), p.paint(plain, c.Type), p.paint(quiet, triggers), result})
	}
	p.table(rows)
}

func linterOffers(ctx context.Context, repo *app.Repository) ([]*capability.Capability, error) {
	files, err := repo.Trees.Working(ctx)
	if err != nil {
		return nil, err
	}
	existing, err := repo.Declared(ctx)
	if err != nil {
		return nil, err
	}
	return capability.Offers(ctx, files, existing)
}

// offerCapabilities previews one for each linter that the repository configures, and returns the names of those that it wrote.
func (s *session) offerCapabilities(ctx context.Context, repo *app.Repository, yes bool) ([]string, error) {
	written := []string{}
	offers, err := linterOffers(ctx, repo)
	p := s.aside()
	for _, offer := range offers {
		if _, err := proc.LookPath(offer.Name, s.app.Env); err != nil {
			p.linef("\nThis repository configures %s. With that on your PATH, `dojo setup` can make its findings tasks.",
				offer.Name)
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(offer.Files)) {
			p.linef("\n%s, which makes what %s finds into tasks\n", p.paint(strong, name), offer.Name)
			p.block("  ", plain, string(offer.Files[name].Content))
		}
		p.blank()
		agreed, err := s.agree(ctx, yes, "Write it, and trust it?")
		if err != nil {
			return nil, err
		}
		if !agreed {
			continue
		}
		if err := offer.Install(repo.Git.Root, repo.Trust); err != nil {
			return nil, err
		}
		p.linef("Wrote and trusted %s.", offer.Dir)
		written = append(written, offer.Name)
	}
	return written, err
}
