package dojo

import (
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/gorule"
)

// A Finding is one problem at one place.
type Finding struct {
	// ID is a fingerprint that stays the same when lines move.
	ID string
	// Type names the problem, like DOC_LINK_INTEGRITY.
	Type string
	// Tier is "defect" for what is provably wrong, "advice", or "question" for what a person must decide.
	Tier string
	// Path is from the repository's root, with slashes. Line counts from 1, and is 0 for a whole file.
	Path    string
	Line    int
	Message string
	// Fixable means that there is a repair which needs no agent.
	Fixable bool
}

// A Report is the result of a check.
type Report struct {
	// Findings come in order of path and line.
	Findings []Finding
	// Skipped says what was not examined, and why.
	Skipped []string
}

// A Rule is a check written in Go. Its findings are silenced, fixed and refereed as any others are.
// Its functions may be called from several goroutines at once.
//
// Only a program that has a rule can judge its tasks, so run and accept them there.
type Rule struct {
	// Type is that of the rule's findings, in capitals, digits and underscores.
	Type string
	// Check sets each finding's Path and Message, and may set its Line and Tier, which is
	// "defect" if empty. The message identifies a finding, so it must not hold a line number.
	//
	// files is the working tree or a commit, less symlinks, submodules and what git
	// ignores. Check must look at nothing else, since the referee runs it before and
	// after a change. Opening a file of more than 4 MiB fails. Findings in vendored
	// and generated files are dropped.
	Check func(ctx context.Context, files fs.FS) ([]Finding, error)
	// Fix, if set, returns the content of a file with all its findings repaired, and writes nothing.
	// If it returns nil, or the referee refuses the result, the file is left for an agent.
	Fix func(ctx context.Context, path string, content []byte) ([]byte, error)
	// Instructions tell an agent how to repair a finding. {path} is filled in.
	Instructions string
	// Scope holds globs of what a repair may change besides the finding's own path.
	Scope []string
}

func (r Rule) spec() gorule.Spec {
	spec := gorule.Spec{Type: r.Type, Instructions: r.Instructions, Scope: slices.Clone(r.Scope), Fix: r.Fix}
	if r.Check != nil {
		spec.Check = func(ctx context.Context, files fs.FS) (all []check.Finding, _ error) {
			found, err := r.Check(ctx, files)
			for _, f := range found {
				all = append(all, check.Finding{Tier: check.Tier(f.Tier), Path: f.Path, Line: f.Line, Message: f.Message})
			}
			return all, err
		}
	}
	return spec
}

// Check examines the working tree, or only the given files, folders and globs,
// which are from the repository's root. It creates no task, and findings are no error.
// If one of the repository's own checks fails to run, the report comes beside the error.
func (r *Repository) Check(ctx context.Context, paths ...string) (Report, error) {
	req := check.Request{Fixes: true}
	for _, name := range paths {
		req.Paths = append(req.Paths, path.Clean(name))
	}
	var report Report
	err := r.use(ctx, func(repo *app.Repository, _ *agent.Chooser) error {
		checker, err := repo.Checker(ctx)
		if err != nil {
			return err
		}
		found, err := checker.Check(ctx, req)
		for _, f := range found.Findings {
			report.Findings = append(report.Findings, Finding{
				ID: f.ID, Type: f.Type, Tier: string(f.Tier),
				Path: f.Path, Line: f.Line, Message: f.Message, Fixable: f.Fix != nil,
			})
		}
		for _, s := range found.Skipped {
			report.Skipped = append(report.Skipped, s.Check+": "+s.Reason)
		}
		return err
	})
	return report, err
}
