package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/fault"
)

type checkOptions struct {
	types        []string
	format       string
	all, noFixes bool
}

func (s *session) newCheck() *cobra.Command {
	var opts checkOptions
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "List the problems in the working tree",
		Long: `Check the working tree, and list its defects. Advice is counted, and listed
with --all or --type. Nothing is changed and no task is created.

The exit code is 1 if there are defects.`,
		Example: "  dojo check\n  dojo check docs --all",
		RunE:    func(cmd *cobra.Command, args []string) error { return s.check(cmd.Context(), opts, args) },
	}
	cmd.Flags().StringSliceVar(&opts.types, "type", nil, "check only this `TYPE`, advice included (repeatable)")
	cmd.Flags().BoolVar(&opts.all, "all", false, "list advice too")
	cmd.Flags().StringVar(&opts.format, "format", "text", "output `FORMAT`: text or json")
	cmd.Flags().BoolVar(&opts.noFixes, "no-fixes", false, "do not search history for built-in repairs")
	return cmd
}

// format applies a --format flag, for which json is another way to say --json.
func (s *session) format(value string, others ...string) error {
	if value != "json" && !slices.Contains(others, value) {
		return fault.Input("usage", "--format is %q, and must be %s or json", value, strings.Join(others, ", "))
	}
	s.json = s.json || value == "json"
	return nil
}

func paths(repo *app.Repository, typed []string) ([]string, error) {
	resolved := make([]string, len(typed))
	for i, name := range typed {
		var err error
		if resolved[i], err = repo.Path(name); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}

func (s *session) check(ctx context.Context, opts checkOptions, args []string) error {
	if err := s.format(opts.format, "text"); err != nil {
		return err
	}
	types, err := app.Types(opts.types)
	if err != nil {
		return err
	}
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	within, err := paths(repo, args)
	if err != nil {
		return err
	}
	report, ran, err := repo.Check(ctx, types, check.Options{Paths: within, Fixes: !opts.noFixes})
	if err != nil {
		return err
	}
	advice := report.Count(check.Advice)
	if !opts.all && len(types) == 0 {
		report.Findings = slices.DeleteFunc(report.Findings, func(f check.Finding) bool { return f.Tier == check.Advice })
	}
	s.show(struct {
		check.Report
		Advice int `json:"advice"`
	}{report, advice}, func(p *printer) { p.findings(report, ran, advice) })
	if report.Count(check.Defect) > 0 {
		return errNo
	}
	return nil
}

func (p *printer) findings(report check.Report, ran []string, advice int) {
	fixable := 0
	for _, f := range report.Findings {
		t := caution
		if f.Tier == check.Defect {
			t = bad
		}
		p.linef("%s:%d: %s %s %s", p.paint(strong, firstLine(f.Path)), f.Line, p.paint(t, string(f.Tier)+":"), f.Message, p.paint(quiet, "["+f.Type+"]"))
		if f.Fix != nil {
			p.linef("    %s %s", p.paint(good, "fix:"), f.Fix.Description)
			if f.Tier == check.Defect {
				fixable++
			}
		}
	}
	p.skipped(report.Skipped)
	if len(report.Findings)+len(report.Skipped) > 0 {
		p.blank()
	}

	examined := "Examined " + count(report.Files, "file") + " for " + strings.Join(ran, ", ")
	if len(ran) == 0 {
		examined = "No rule ran"
	}
	defects := report.Count(check.Defect)
	switch {
	case defects == 0:
		p.linef("%s: %s.", examined, p.paint(good, "no defects"))
	case fixable == 0:
		p.linef("%s: %s.", examined, p.paint(bad, count(defects, "defect")))
	default:
		p.linef("%s: %s, %d with a built-in fix.", examined, p.paint(bad, count(defects, "defect")), fixable)
	}
	hidden := advice > report.Count(check.Advice)
	if hidden {
		p.linef("There is also advice on %s, which --all lists.", count(advice, "place"))
	}
	switch {
	case defects > 0:
		p.next("dojo work")
	case hidden:
		p.next("dojo check --all")
	default:
		p.next(`dojo task add "WHAT TO DO" --accept "A COMMAND THAT PROVES IT"`)
	}
}
