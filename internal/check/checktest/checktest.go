// Package checktest runs rules on real repositories, for tests.
package checktest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Repo is a repository and the rules under test. Its methods end the test on an error.
type Repo struct {
	*gittest.Repo
	tb     testing.TB
	rules  []check.Rule
	source *tree.Source
}

// New makes a repository with no commits.
func New(tb testing.TB, rules ...check.Rule) *Repo {
	tb.Helper()
	return Wrap(tb, gittest.New(tb), rules...)
}

// Wrap is [New] for a repository that exists.
func Wrap(tb testing.TB, repo *gittest.Repo, rules ...check.Rule) *Repo {
	tb.Helper()
	r := &Repo{repo, tb, rules, tree.NewSource(repo.Repo)}
	tb.Cleanup(func() { r.must(r.source.Close()) })
	return r
}

func (r *Repo) must(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

// Tree returns the working tree.
func (r *Repo) Tree() *tree.Tree {
	r.tb.Helper()
	t, err := r.source.Working(r.tb.Context())
	r.must(err)
	return t
}

// Check runs the rules on the working tree, with fixes.
func (r *Repo) Check() check.Report {
	r.tb.Helper()
	report, err := check.Run(r.tb.Context(), r.Tree(), r.rules, check.Options{Fixes: true})
	r.must(err)
	return report
}

// Judge commits a change, and returns what stands between it and having repaired
// every finding: those that are still reported, and the rules' objections.
func (r *Repo) Judge(files gittest.Files, remove ...string) []string {
	r.tb.Helper()
	base, before := r.Tree(), r.Check().Findings
	if len(before) == 0 {
		r.tb.Fatal("there is no finding to repair")
	}
	r.Commit(files, remove...)
	var objections []string
	for _, f := range r.Check().Findings {
		objections = append(objections, "reported: "+f.String())
	}
	return append(objections, r.objections(base, before)...)
}

func (r *Repo) objections(base *tree.Tree, findings []check.Finding) []string {
	r.tb.Helper()
	var all []string
	for _, rule := range r.rules {
		own := slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return f.Type != rule.Type })
		objections, err := rule.Repaired(r.tb.Context(), base, r.Tree(), own)
		r.must(err)
		for _, o := range objections {
			all = append(all, fmt.Sprintf("%s:%d: %s", o.Path, o.Line, o.Reason))
		}
	}
	return all
}

// Fix commits the built-in fixes of one file and returns its new content. The
// test fails if there is no finding, or if a fix is not accepted as a repair.
func (r *Repo) Fix(path string) string {
	r.tb.Helper()
	base := r.Tree()
	found := slices.DeleteFunc(r.Check().Findings, func(f check.Finding) bool { return f.Path != path })
	if len(found) == 0 {
		r.tb.Fatal("there is no finding in", path)
	}
	content, err := base.Read(r.tb.Context(), path)
	r.must(err)
	content, err = check.Apply(content, found)
	r.must(err)
	r.Commit(gittest.Files{path: string(content)})
	if objections := r.objections(base, slices.DeleteFunc(found, func(f check.Finding) bool { return f.Fix == nil })); len(objections) > 0 {
		r.tb.Errorf("built-in fixes were refused: %q", objections)
	}
	return string(content)
}
