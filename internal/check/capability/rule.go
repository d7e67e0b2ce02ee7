package capability

import (
	"context"
	_ "embed"
	"path"

	"github.com/dojo/dojo/internal/check"
)

//go:embed instructions.md
var instructions string

// rule presents a check as a rule, so that its findings go the way of any other's.
func (s *Set) rule(c Check) check.Rule {
	return check.Rule{
		Name: c.Name, Type: c.Type, Template: c.template,
		Triggers: c.Triggers, Costly: true, Depth: check.DepthFull,
		Doc:          "Reported by the repository's check " + c.Name + ".",
		Subject:      "Fix what " + path.Base(c.Name) + " reports in {path}",
		Instructions: instructions + "\n" + c.about,
		Scope:        c.scope,
		Repaired:     hidden,
		Run:          func(ctx context.Context, p *check.Pass) error { return s.report(ctx, c, p) },
		Fix: func(ctx context.Context, commit string, call check.Call, file string) (check.Repair, error) {
			return s.fix(ctx, c, commit, call, file)
		},
		Recorder: s,
	}
}

// scope returns the only paths that the repair of a file's findings may change. With none, any may.
func (c Check) scope(file string) []string {
	if len(c.Scope) > 0 || file == "" || c.anywhere {
		return c.Scope
	}
	return []string{file}
}

func (s *Set) report(ctx context.Context, c Check, p *check.Pass) error {
	got, err := s.result(ctx, c, p.Tree, p.Call)
	if err != nil {
		return err
	}
	if got.fault != "" {
		p.Fail(got.fault)
	}
	for _, f := range got.findings {
		if !p.Fixes {
			f.Fix = nil
		}
		p.Report(f)
	}
	return nil
}
