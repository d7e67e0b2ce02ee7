package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/referee"
)

type verifyOptions struct {
	base, head, accept string
	allow              []string
	allowTestChanges   bool
}

func (s *session) newVerify() *cobra.Command {
	var opts verifyOptions
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Put any change before the referee",
		Long: `Judge a change, whoever made it: by default the working tree against HEAD.
With --base, the change is what was added since the two parted, as in a pull
request. The settings are the base commit's, so a change cannot loosen its own gates.

The exit code is 1 if a gate fails.`,
		Example: "  dojo verify\n  DOJO_TRUST=1 dojo verify --base origin/main",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return s.verify(cmd.Context(), opts) },
	}
	cmd.Flags().StringVar(&opts.base, "base", "HEAD", "the `REV` to compare with")
	cmd.Flags().StringVar(&opts.head, "head", "", "the `REV` to judge (default: the working tree)")
	cmd.Flags().StringVar(&opts.accept, "accept", "", "a `COMMAND` that must fail before the change and pass after it")
	cmd.Flags().BoolVar(&opts.allowTestChanges, "allow-test-changes", false,
		"let the change alter what tests expect, and list each place")
	cmd.Flags().StringArrayVar(&opts.allow, "allow", nil, "let the change touch this protected `PATH` (repeatable)")
	return cmd
}

func (s *session) verify(ctx context.Context, opts verifyOptions) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	named, err := repo.Paths(opts.allow...)
	if err != nil {
		return err
	}
	terms := referee.Options{Scopes: []referee.Scope{{Named: named}}, AllowTestChanges: opts.allowTestChanges}
	if command := strings.TrimSpace(opts.accept); command != "" {
		terms.Acceptance = []string{command}
	}
	judge, base, err := repo.RefereeAt(ctx, opts.base)
	if err != nil {
		return err
	}
	receipt, changed, err := judge.Verify(ctx, base, opts.head, terms)
	if err != nil {
		return err
	}
	s.show(receipt, func(p *printer) {
		switch {
		case !changed:
			p.linef("Nothing changed since %s, so there is nothing to verify.", opts.base)
			return
		case !receipt.Passed:
			p.linef("%s the change since %s.", p.paint(bad, "Refused"), opts.base)
		case receipt.Untested:
			p.linef("%s the change since %s, but it is not tested.", p.paint(caution, "No gate refused"), opts.base)
		case receipt.Doubt != "":
			p.linef("%s the change since %s, but it is flaky.", p.paint(caution, "No gate refused"), opts.base)
		default:
			p.linef("%s the change since %s.", p.paint(good, "Verified"), opts.base)
		}
		p.receipt(&receipt)
		p.next(afterVerify(receipt))
	})
	if !receipt.Passed {
		return errNo
	}
	return nil
}

func afterVerify(receipt referee.Receipt) string {
	switch failures := receipt.Failures(); {
	case len(failures) == 0 && receipt.Untested && receipt.Confinement == "": // no command ran
		return "dojo setup"
	case len(failures) == 0 && (receipt.Untested || receipt.Doubt != ""):
		return "read the change yourself, or mend that and run dojo verify"
	case len(failures) == 0:
		return "commit or merge it"
	case failures[0].Name == "scope":
		return "undo that or commit it by itself or, if it belongs to this change, dojo verify --allow PATH"
	case failures[0].Name == "tamper":
		return "undo that or, if the tests are meant to change, dojo verify --allow-test-changes"
	}
	return "mend that, then dojo verify"
}
