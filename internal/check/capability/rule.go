package capability

import (
	"cmp"
	"context"
	_ "embed"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
)

var (
	//go:embed instructions.md
	instructions string
	//go:embed batch.md
	batchInstructions string
)

// rule presents a check as a rule, so that its findings go the way of any other's.
func (s *Set) rule(c Check) check.Rule {
	rule := check.Rule{
		Name: c.Name, Type: c.Type, Template: c.template,
		Triggers: c.Triggers, Costly: true, Depth: check.DepthFull,
		Slow: c.Linter != "", WholeTree: c.Linter != "",
		Doc:          "Reported by the repository's check " + c.Name + ".",
		Subject:      "Fix what " + cmp.Or(c.Linter, path.Base(c.Name)) + " reports in {path}",
		Instructions: instructions + "\n" + c.about,
		Scope:        c.scope,
		Repaired:     c.hidden,
		Run:          func(ctx context.Context, p *check.Pass) error { return s.report(ctx, c, p) },
		Fix: func(ctx context.Context, commit string, call check.Call, paths []string) (check.Repair, error) {
			return s.fix(ctx, c, commit, call, paths)
		},
		Recorder: s,
	}
	if c.listsProblems() {
		rule.Batched, rule.Command, rule.Doubts = true, c.call(), c.doubts
		rule.Instructions = instructions + "\n" + batchInstructions + "\n" + c.about
	}
	return rule
}

// scope returns the only paths that the repair of a file's findings may change. With none, any may.
func (c Check) scope(file string) []string {
	// A linter may have been taught to read more kinds of file than those of its language.
	unforeseen := c.Linter != "" && !tree.Match(c.Scope, file)
	if file == "" || c.anywhere || len(c.Scope) > 0 && !unforeseen {
		return c.Scope
	}
	return append(slices.Clone(c.Scope), file)
}

func (s *Set) report(ctx context.Context, c Check, p *check.Pass) error {
	got, err := s.result(ctx, p.Tree, query{check: c, call: p.Call, recall: p.Recall})
	if err != nil {
		return err
	}
	if got.fault != "" {
		p.Fail(got.fault)
	}
	findings := slices.Clone(got.findings)
	if p.Fixes && len(c.Fix) > 0 {
		if err := s.markFixable(ctx, c, p, findings); err != nil {
			return err
		}
	}
	for _, f := range findings {
		p.Report(f)
	}
	return nil
}
