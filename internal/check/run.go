package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/dojo/dojo/internal/repo/tree"
)

// Options narrow a run.
type Options struct {
	// Paths, if any, are the only places reported on, and Ignore are never
	// reported on. Both are patterns for [tree.Match].
	Paths, Ignore []string
	// Fixes searches for built-in repairs, which can take a walk through history.
	Fixes bool
	// Recall is [Pass.Recall]. No verdict may rest on it.
	Recall bool
	// About is [Pass.About].
	About []Finding
	// Silenced also reports the findings that a dojo:ignore comment covers.
	Silenced bool
	// Thresholds override the rules' own.
	Thresholds map[string]int
}

// Excludes reports whether Paths or Ignore leave a path out.
func (o Options) Excludes(path string) bool {
	return tree.Match(o.Ignore, path) || len(o.Paths) > 0 && !tree.Match(o.Paths, path)
}

// A Report is the result of a run.
type Report struct {
	Findings []Finding `json:"findings"`
	Skipped  []Skipped `json:"skipped"`
	// Files counts the files examined.
	Files int `json:"files"`
}

// Count returns the number of findings in a tier.
func (r Report) Count(tier Tier) int {
	n := 0
	for _, f := range r.Findings {
		if f.Tier == tier {
			n++
		}
	}
	return n
}

// Run runs the rules over a tree. Findings come in order of path and line.
func Run(ctx context.Context, t *tree.Tree, rules []Rule, opts Options) (Report, error) {
	passes := make([]*Pass, len(rules))
	for i, rule := range rules {
		passes[i] = &Pass{rule: rule}
	}
	return run(ctx, t, passes, opts)
}

// run fills in passes that have only their rules and calls, and runs them all at once.
func run(ctx context.Context, t *tree.Tree, passes []*Pass, opts Options) (Report, error) {
	files, err := subjects(ctx, t, opts)
	if err != nil {
		return Report{}, err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for _, p := range passes {
		p.Tree, p.Files, p.Fixes, p.Recall, p.About = t, files, opts.Fixes, opts.Recall, opts.About
		p.Thresholds = maps.Clone(p.rule.Thresholds)
		for name, usual := range p.rule.Thresholds {
			p.Thresholds[name] = cmp.Or(opts.Thresholds[name], usual)
		}
		group.Go(func() error {
			if err := p.runOrRecall(groupCtx, opts); err != nil {
				return fmt.Errorf("checking %s: %w", p.rule.Type, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}

	report := Report{Findings: []Finding{}, Skipped: []Skipped{}, Files: len(files)}
	for _, p := range passes {
		report.Findings = append(report.Findings, p.findings...)
		slices.SortFunc(p.skipped, func(a, b Skipped) int { return cmp.Compare(a.Reason, b.Reason) })
		report.Skipped = append(report.Skipped, slices.Compact(p.skipped)...)
	}
	identify(report.Findings)
	report.Findings, err = shown(ctx, t, report.Findings, opts)
	return report, err
}

// identify puts findings in order, and gives each its ID.
func identify(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Type, b.Type), cmp.Compare(a.Key, b.Key),
		)
	})
	seen := map[string]int{}
	for i, f := range findings {
		first := f.Fingerprint(0)
		findings[i].ID = f.Fingerprint(seen[first])
		seen[first]++
	}
}

// shown drops the findings that are silenced or in generated files. Headers are
// read this late so that a rule which looks at few files does not pay for all.
func shown(ctx context.Context, t *tree.Tree, findings []Finding, opts Options) ([]Finding, error) {
	kept := findings[:0]
	for _, f := range findings {
		hidden, err := t.Generated(ctx, f.Path)
		if err == nil && !hidden && !opts.Silenced {
			hidden, err = Silenced(ctx, t, f)
		}
		if err != nil {
			return nil, err
		}
		if !hidden {
			kept = append(kept, f)
		}
	}
	return kept, nil
}

// subjects picks the files that rules may report on.
func subjects(ctx context.Context, t *tree.Tree, opts Options) ([]tree.File, error) {
	own, err := t.Authored(ctx)
	return slices.DeleteFunc(slices.Clone(own), func(f tree.File) bool { return opts.Excludes(f.Path) }), err
}
