package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/config"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

type verifyOptions struct {
	base, head, accept, kind, format string
	examiner, body                   string
	allow, waive                     []string
	allowTestChanges, requireProof   bool
}

func (s *session) newVerify() *cobra.Command {
	var opts verifyOptions
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Put any change before the referee",
		Long: `Judge a change, whoever made it: by default the working tree against HEAD.
With --base, the change is what was added since the two parted, as in a pull
request. The settings are the base commit's, so a change cannot loosen its own gates.

With --examiner, that agent writes tests of what --body asks for, from the base
alone, and the change has to pass them too. One that it fails is a concern.

The exit code is 1 if the change is refused. With --require-proof it is 1 unless
the change is proven and has no concern.`,
		Example: "  dojo verify\n  dojo verify --kind refactor --require-proof\n" +
			"  DOJO_TRUST=1 dojo verify --base origin/main --format markdown\n" +
			`  dojo verify --base main --examiner claude --body "Orders of 50.00 ship free"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.verify(cmd.Context(), opts) },
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.base, "base", "HEAD", "the `REV` to compare with")
	flags.StringVar(&opts.head, "head", "", "the `REV` to judge (default: the working tree)")
	flags.StringVar(&opts.kind, "kind", "change", kindUsage)
	flags.StringVar(&opts.accept, "accept", "", "a `COMMAND` that must fail before the change and pass after it")
	flags.StringVar(&opts.examiner, "examiner", "", "the `NAME` of an agent that tests --body without seeing the change")
	flags.StringVar(&opts.body, "body", "", "what the change was meant to do, as `TEXT`")
	flags.BoolVar(&opts.requireProof, "require-proof", false, "exit with 1 unless the change is proven and has no concern")
	flags.BoolVar(&opts.allowTestChanges, "allow-test-changes", false, "make concerns of the objections to removed and changed tests")
	flags.StringArrayVar(&opts.allow, "allow", nil, "let the change touch this protected `PATH` (repeatable)")
	flags.StringSliceVar(&opts.waive, "waive", nil, "the `ID` of an objection or concern to set aside (repeatable)")
	flags.StringVar(&opts.format, "format", "text", "the `FORMAT` of the receipt: text, markdown for a comment, or github for annotations")
	return cmd
}

// examined reports whether an examiner is to write an exam.
func (o verifyOptions) examined() bool { return o.examiner != "" && o.examiner != agent.None }

// validate refuses flags that are wrong or do not go together, and returns the kind of work.
func (o verifyOptions) validate(asJSON bool) (referee.Kind, error) {
	switch {
	case !slices.Contains([]string{"text", "markdown", "github"}, o.format):
		return "", fault.Input("usage", "there is no format %q: choose text, markdown or github", o.format)
	case asJSON && o.format != "text":
		return "", fault.Input("usage", "give either --json or --format %s", o.format)
	case len(o.body) > work.MaxBody:
		return "", fault.Input("limit", "--body has more than the limit of %d KiB", work.MaxBody>>10)
	}
	kind, err := referee.ParseKind(o.kind)
	switch {
	case err != nil:
		return "", err
	case o.examined() && strings.TrimSpace(o.body) == "":
		return "", fault.Input("usage", "an examiner needs to know what was asked: add --body TEXT")
	case o.examined() && kind != referee.Change:
		return "", fault.Input("usage",
			"only a change is examined, since an exam has to fail on the old code: leave out --kind or --examiner")
	}
	return kind, nil
}

func (s *session) verify(ctx context.Context, opts verifyOptions) error {
	kind, err := opts.validate(s.json)
	if err != nil {
		return err
	}
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	named, err := repo.Paths(opts.allow...)
	if err != nil {
		return err
	}
	terms := referee.Options{
		Kind: kind, Request: opts.body,
		Scopes: []referee.Scope{{Named: named}}, AllowTestChanges: opts.allowTestChanges, Waived: opts.waive,
	}
	if command := strings.TrimSpace(opts.accept); command != "" {
		terms.Acceptance = []string{command}
	}
	judge, base, err := repo.RefereeAt(ctx, opts.base)
	if err != nil {
		return err
	}
	var exam *task.Exam
	if opts.examined() {
		examiner, writer, err := repo.Examiner(ctx, base, opts.examiner, s.consent(ctx, ""))
		if err != nil {
			return err
		}
		terms.Examiner = func(ctx context.Context, base *tree.Tree) (referee.Exam, error) {
			s.err.linef("%s writes the exam, from the request alone.", examiner.Name())
			written, err := writer.ForRequest(ctx, examiner, base, opts.body)
			exam = &written
			return written.Exam, err
		}
	}
	receipt, changed, err := judge.Verify(ctx, base, opts.head, terms)
	if err != nil {
		return err
	}
	// On a pull request, a waiver stays after its objection is mended. So one that matches nothing is only a warning.
	for _, id := range opts.waive {
		if !receipt.Has(id) {
			s.warn("--waive " + id + " matches no objection or concern of this change")
		}
	}
	s.show(struct {
		referee.Receipt
		Exam *task.Exam `json:"exam,omitempty"`
	}{receipt, exam}, func(p *printer) {
		switch {
		case opts.format == "markdown":
			p.block("", plain, receipt.Markdown())
		case !changed:
			p.linef("Nothing changed since %s, so there is nothing to verify.", opts.base)
		case opts.format == "github":
			p.annotateReceipt(receipt)
		default:
			p.receipt(&receipt)
			p.exam(exam)
			var commands app.SetupState
			if receipt.Untested {
				commands = repo.SetupState(ctx, base)
			}
			p.next(afterVerify(receipt, commands))
		}
	})
	if !receipt.Passed || opts.requireProof && !receipt.Clear() {
		return errNo
	}
	return nil
}

func afterVerify(receipt referee.Receipt, commands app.SetupState) string {
	switch {
	case receipt.Clear():
		return "commit or merge it"
	case receipt.Disputable():
		return "undo that or, if it is meant, dojo verify --waive " + receipt.Objections[0].ID
	case !receipt.Passed:
		return "mend that, then dojo verify"
	case len(receipt.Concerns) > 0:
		return "read each concern, and then commit or merge it"
	case receipt.Advice != "":
		return "add its proof or name its kind with --kind, then dojo verify; or read it, and commit or merge it as it is"
	case receipt.Untested && !commands.InCommit && commands.InWorkingTree:
		return "commit " + config.RepoFile + " to the base, then dojo verify"
	case receipt.Untested && !commands.InCommit:
		return "dojo setup"
	}
	return "read it, and commit or merge it as it is"
}
