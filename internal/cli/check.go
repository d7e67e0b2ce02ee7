package cli

import (
	"context"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

type checkOptions struct {
	check.Request
	format, explain string
	all, noFixes    bool
}

func (s *session) newCheck() *cobra.Command {
	var opts checkOptions
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "List the problems in the working tree",
		Long: `Check the working tree, and list its defects and questions, the most urgent
first. Advice is counted, and listed with --all or --type. No file is changed
and no task is created.

The exit code is 1 if there are defects.`,
		Example: `  dojo check
  dojo check docs --all
  dojo check --staged                              in a pre-commit hook
  dojo check --since origin/main --format github   in CI
  dojo check --explain DOC_LINK_INTEGRITY`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case cmd.Flags().Changed("explain"):
				return s.explain(opts)
			case cmd.Flags().Changed("since") && opts.Since == "":
				return fault.Input("usage", "--since is empty, and must name a revision")
			}
			return s.check(cmd.Context(), opts, args)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&opts.Types, "type", nil, "check only this `TYPE`, and list all of it, advice included (repeatable)")
	flags.BoolVar(&opts.all, "all", false, "list every finding, advice included")
	flags.StringVar(&opts.Since, "since", "", "report only what is new since this branch parted from `REV`")
	flags.BoolVar(&opts.Staged, "staged", false, "check the index, and report only what the commit would introduce")
	flags.StringVar(&opts.format, "format", "text", "output `FORMAT`: text, json, sarif or github")
	flags.StringVar(&opts.explain, "explain", "", "describe the rule of this `TYPE`, and check nothing")
	flags.BoolVar(&opts.noFixes, "no-fixes", false, "do not search history for built-in repairs, or try fix commands")
	flags.BoolVar(&opts.NoCache, "no-cache", false, "neither read nor write the scan cache, and run every linter")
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

func (s *session) check(ctx context.Context, opts checkOptions, args []string) error {
	err := s.format(opts.format, "text", "sarif", "github")
	if err != nil {
		return err
	}
	if s.json && opts.format != "text" && opts.format != "json" {
		return fault.Input("usage", "--json and --format %s ask for different output: give one", opts.format)
	}
	postponeCollection()
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	if opts.Types, err = repo.Types(ctx, opts.Types); err != nil {
		return err
	}
	if opts.Paths, err = repo.Paths(args...); err != nil {
		return err
	}
	opts.Fixes = !opts.noFixes
	checker, err := repo.Checker(ctx)
	if err != nil {
		return err
	}
	scan, err := checker.Check(ctx, opts.Request)
	report := scan.Report
	ran := scan.Rules
	if report.Findings == nil {
		return err // with findings, an error only means that some check gave no result
	}
	result := checkResult{Report: report, Advice: report.Count(check.Advice), faults: len(scan.Faults)}
	if !opts.listsAll() {
		result.Findings = check.WithoutAdvice(report.Findings)
	}
	s.show(result, func(p *printer) {
		switch opts.format {
		case "sarif":
			p.json(sarifOf(result.Report, ran))
		case "github":
			p.annotations(result.Report)
			p.totals(result, ran, opts)
		default:
			p.findings(result.Report, opts.listsAll())
			p.totals(result, ran, opts)
			p.next(afterCheck(result, opts))
		}
	})
	if err == nil && result.Count(check.Defect) > 0 {
		return errNo
	}
	return err
}

// postponeCollection delays the next garbage collection until the heap has some 50 MB, which most checks never
// reach. The cleanup runs after that collection, and restores the usual rate.
func postponeCollection() {
	usual := debug.SetGCPercent(1200)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

func (o checkOptions) listsAll() bool { return o.all || len(o.Types) > 0 }

type checkResult struct {
	check.Report
	// Advice counts all advice, listed or not.
	Advice int `json:"advice"`
	// faults counts the checks that gave no result.
	faults int
}

// hidesAdvice reports whether some advice is counted and not listed.
func (r checkResult) hidesAdvice() bool { return r.Advice > r.Count(check.Advice) }

func (s *session) explain(opts checkOptions) error {
	if err := s.format(opts.format, "text"); err != nil {
		return err
	}
	rules := app.AllRules()
	i := slices.IndexFunc(rules, func(rule check.Rule) bool { return strings.EqualFold(rule.Type, opts.explain) })
	if i < 0 {
		if types, err := app.Types([]string{opts.explain}); err == nil {
			return fault.Input("usage", "%s is a type of task, which no rule reports", types[0])
		}
		return check.NoSuchType(opts.explain, check.TypesOf(rules))
	}
	rule := rules[i]
	thresholds := map[string]int{}
	maps.Copy(thresholds, rule.Thresholds)
	s.show(struct {
		Type       string         `json:"type"`
		Doc        string         `json:"doc"`
		Thresholds map[string]int `json:"thresholds"`
	}{rule.Type, rule.Doc, thresholds}, func(p *printer) {
		p.linef("%s\n", p.paint(strong, rule.Type))
		p.block("", plain, rule.Doc)
		if len(thresholds) > 0 {
			p.linef("\nDefaults, which %s can change:\n\n  [check.thresholds]", config.RepoFile)
		}
		for _, name := range slices.Sorted(maps.Keys(thresholds)) {
			p.linef("  %s = %d", name, thresholds[name])
		}
		p.next("dojo check --type " + rule.Type)
	})
	return nil
}
