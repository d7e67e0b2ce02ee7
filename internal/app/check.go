package app

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/fault"
	"github.com/dojo/dojo/internal/tree"
)

// Check runs the enabled rules, or those of the given types, over the working tree.
// It also returns the types that ran.
func (r *Repository) Check(ctx context.Context, types []string, opts check.Options) (report check.Report, ran []string, err error) {
	cfg, err := r.Config()
	if err != nil {
		return report, nil, err
	}
	t, err := r.Trees.Working(ctx)
	if err != nil {
		return report, nil, err
	}
	for _, path := range opts.Paths {
		if err := mustMatch(t, path); err != nil {
			return report, nil, err
		}
	}
	rules := slices.DeleteFunc(enabledRules(cfg), func(rule check.Rule) bool { return len(types) > 0 && !slices.Contains(types, rule.Type) })
	opts.Ignore, opts.Thresholds = cfg.Check.Ignore, cfg.Check.Thresholds
	if report, err = check.Run(ctx, t, rules, opts); err != nil {
		return report, nil, err
	}
	for _, rule := range rules {
		ran = append(ran, rule.Type)
	}
	for _, name := range types {
		if !slices.Contains(ran, name) {
			report.Skipped = append(report.Skipped, check.Skipped{Check: name, Reason: "it is disabled in the settings, or is not a check"})
		}
	}
	return report, ran, nil
}

func mustMatch(t *tree.Tree, path string) error {
	if path == "." || slices.ContainsFunc(t.Files(), func(f tree.File) bool { return tree.Match([]string{path}, f.Path) }) {
		return nil
	}
	return fault.Input("usage", "%s matches no file here, or only files that git ignores", path)
}
