package check_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
)

func TestAPureRuleRunsAgainOnlyWhenSomethingThatItCanSeeChanges(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"a.md": "one", "b.md": "two"})
	runs, meanwhile := 0, func() {}
	finding := check.Finding{Path: "a.md", Line: 1, Key: "k", Message: "m", Fix: &check.Fix{Edits: []check.Edit{{End: 1, Text: "x"}}}}
	rule := check.Rule{Type: "PURE", Pure: true, Thresholds: map[string]int{"n": 1}, Run: func(_ context.Context, p *check.Pass) error {
		runs++
		meanwhile()
		p.Report(finding)
		p.Skipf("a part")
		return nil
	}}
	opts := check.Options{Recall: true}
	// process stands for one run of dojo.
	process := func() check.Report {
		source := tree.NewCachedSource(repo.Repo)
		working, err := source.Working(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		report, err := check.Run(t.Context(), working, []check.Rule{rule}, opts)
		if err := errors.Join(err, source.Save(working), source.Close()); err != nil {
			t.Fatal(err)
		}
		return report
	}
	for _, step := range []struct {
		name   string
		change func()
		want   int // in the next two processes
	}{
		{"first run", func() {}, 1},
		{"edit", func() { repo.Write(gittest.Files{"b.md": "too"}) }, 1},
		{"another edit", func() { repo.Write(gittest.Files{"b.md": "owt"}) }, 1},
		{"new file", func() { repo.Write(gittest.Files{"c.md": ""}) }, 1},
		{"commit", func() { repo.Git("commit", "--quiet", "--allow-empty", "-m", "Nothing") }, 1},
		{"remote", func() { repo.Git("remote", "add", "origin", "https://example.com/a/b") }, 1},
		{"threshold", func() { opts.Thresholds = map[string]int{"n": 2} }, 1},
		{"fixes", func() { opts.Fixes = true }, 1},
		{"paths", func() { opts.Paths = []string{"a.md"} }, 1},
		{"edit during the run", func() {
			repo.Write(gittest.Files{"b.md": "before"})
			meanwhile = func() { repo.Write(gittest.Files{"b.md": "after"}) }
		}, 2},
		{"that edit undone", func() { meanwhile = func() {}; repo.Write(gittest.Files{"b.md": "before"}) }, 1},
		{"a finding that cannot be stored", func() { finding.Cause, opts.Fixes = "c", false }, 2},
	} {
		step.change()
		runs = 0
		if first, second := process(), process(); runs != step.want || !reflect.DeepEqual(first, second) {
			t.Errorf("%s: %d runs, want %d, giving %+v and then %+v", step.name, runs, step.want, first, second)
		}
	}
}
