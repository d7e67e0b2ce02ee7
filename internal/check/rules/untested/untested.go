// Package untested reports code that has no tests at all.
package untested

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/outline"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

const leastLines = "untested_lines"

// Rule returns the rule MISSING_TESTS.
func Rule() check.Rule {
	return check.Rule{
		Type:         "MISSING_TESTS",
		Doc:          doc,
		Depth:        check.DepthFull,
		Pure:         true,
		Thresholds:   map[string]int{leastLines: 300},
		Subject:      "Add the missing tests for {path}",
		Instructions: instructions,
		Scope:        scope,
		Run:          run,
		Repaired:     check.Judge(judge).Repaired,
		Experiment:   experiment,
	}
}

func scope(name string) []string {
	if name == chain.Manifest {
		return nil // a module may declare its tests to be anywhere
	}
	paths := []string{"**/{test,tests,__tests__,spec,testdata,fixtures}/**/*", "**/{test_*,*_test,*.test,*.spec,*Test,conftest}.*"}
	if syntax.DialectOf(name) == syntax.Rust {
		paths = append(paths, "**/*.rs")
	}
	return paths
}

// A unit is code that is expected to have tests of its own. Its key is a Go
// package's folder, or the name of any other language.
type unit struct {
	files []string
	lines int
	// largest is the file that the finding is shown on.
	largest string
	// testing means that it holds Rust tests, or is Go that serves tests.
	testing bool
}

func keyOf(name string) string {
	if dialect := syntax.DialectOf(name); dialect != syntax.Go {
		return string(dialect)
	}
	return path.Dir(name) + "/"
}

// units groups the product code by key.
func units(ctx context.Context, t *tree.Tree) (map[string][]string, error) {
	own, err := t.Authored(ctx)
	grouped := map[string][]string{}
	for _, f := range own {
		if outline.IsProduct(f.Path) {
			grouped[keyOf(f.Path)] = append(grouped[keyOf(f.Path)], f.Path)
		}
	}
	return grouped, err
}

// weigh leaves out the files that are generated or cannot be read.
func weigh(ctx context.Context, t *tree.Tree, files []string) (u unit, err error) {
	most := -1
	for _, name := range files {
		summary, err := outline.Scan(ctx, t, name)
		if tree.Unreadable(err) {
			continue
		} else if err != nil {
			return u, err
		}
		if generated, err := t.Generated(ctx, name); err != nil {
			return u, err
		} else if generated {
			continue
		}
		u.files = append(u.files, name)
		u.lines += summary.Lines
		u.testing = u.testing || summary.Tests
		if summary.Lines > most {
			most, u.largest = summary.Lines, name
		}
	}
	return u, nil
}

func run(ctx context.Context, pass *check.Pass) error {
	if err := reportModules(ctx, pass); err != nil {
		return err
	}
	t := pass.Tree
	grouped, err := units(ctx, t)
	if err != nil {
		return err
	}
	own, err := t.Authored(ctx)
	if err != nil {
		return err
	}
	// Outside Go, tests may be anywhere and in any language, so only their total absence is sure.
	anyTests := slices.ContainsFunc(own, func(f tree.File) bool { return tree.IsTest(f.Path) })
	for key, files := range grouped {
		dir, isGo := strings.CutSuffix(key, "/")
		incidental := len(files)*10 < len(own) // such as the scripts of a website
		if isGo && hasGoTests(t, dir) || !isGo && (anyTests || incidental) {
			continue
		}
		u, err := weigh(ctx, t, files)
		if err != nil {
			return err
		}
		if u.lines < pass.Thresholds[leastLines] || u.testing || !asked(pass, u.largest) {
			continue
		}
		message := fmt.Sprintf("the repository has %d lines of %s and no tests", u.lines, key)
		if isGo {
			if reached, err := reachedByTests(ctx, t, dir); err != nil {
				return err
			} else if reached {
				continue
			}
			message = fmt.Sprintf("the package in %s has %d lines of code and no tests", key, u.lines)
		}
		pass.Report(check.Finding{Tier: check.Advice, Path: u.largest, Line: 1, Key: key, Message: message})
	}
	return nil
}

func asked(pass *check.Pass, name string) bool {
	return slices.ContainsFunc(pass.Files, func(f tree.File) bool { return f.Path == name })
}
