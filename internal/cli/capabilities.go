package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/sys/display"
)

func (s *session) newCapabilities() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capabilities",
		Short: "List the repository's own checks",
		Long:  "List the repository's own checks, with their triggers, latest results and circuit breakers.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return s.listCapabilities(cmd.Context()) },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "new NAME",
		Short: "Write a working capability to start from",
		Args:  needsOne("a name for the capability"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.writeCapability(cmd.Context(), args[0])
		},
	}, &cobra.Command{
		Use:   "reset [NAME...]",
		Short: "Close the circuit breaker of some checks, or of all",
		RunE: func(cmd *cobra.Command, names []string) error {
			return s.resetCapabilities(cmd.Context(), names)
		},
	})
	return cmd
}

func (s *session) writeCapability(ctx context.Context, name string) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	example, err := capability.Example(name)
	if err != nil {
		return err
	}
	if err := example.Install(repo.Git.Root, repo.Trust); err != nil {
		return err
	}
	s.aside().linef("Wrote and trusted %s. After you edit it, run `dojo trust`.\n", example.Dir)
	return s.listCapabilities(ctx)
}

func (s *session) resetCapabilities(ctx context.Context, names []string) error {
	set, err := s.capabilities(ctx)
	if err != nil {
		return err
	}
	if err := set.Reset(ctx, names...); err != nil {
		return err
	}
	return s.listCapabilities(ctx)
}

func (s *session) capabilities(ctx context.Context) (*capability.Set, error) {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return nil, err
	}
	return repo.Capabilities(ctx)
}

func (s *session) listCapabilities(ctx context.Context) error {
	set, err := s.capabilities(ctx)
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
