// Package monolith reports source files that are both very long and often changed.
package monolith

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"
	"sync"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/outline"
	"github.com/dojo/dojo/internal/repo/tree"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

const (
	mostLines    = "monolith_lines"
	leastCommits = "monolith_commits"
)

// Rule returns the rule MONOLITH.
func Rule() check.Rule {
	return check.Rule{
		Type:         "MONOLITH",
		Doc:          doc,
		Depth:        check.DepthFull,
		Pure:         true,
		Thresholds:   map[string]int{mostLines: 2000, leastCommits: 10},
		Subject:      "Split {path}",
		Instructions: instructions,
		Scope:        outline.Scope,
		Run:          run,
		Repaired:     repaired,
	}
}

func run(ctx context.Context, pass *check.Pass) error {
	long, err := longFiles(ctx, pass)
	if err != nil || len(long) == 0 {
		return err
	}
	busy, err := pass.Tree.Busy(ctx, long, pass.Thresholds[leastCommits])
	if tree.NoHistory(err) {
		pass.Skipf("long files were not judged, since %v", err)
		return nil
	} else if err != nil {
		return err
	}
	return pass.Each(ctx, func(name string) bool { return slices.Contains(busy, name) }, func(ctx context.Context, name string) error {
		o, err := outline.Read(ctx, pass.Tree, name)
		if err != nil {
			return err
		}
		if o.Lines <= pass.Thresholds[mostLines] || isTable(o) {
			return nil
		}
		longest := slices.MaxFunc(o.Definitions, func(a, b outline.Definition) int { return cmp.Compare(a.Lines, b.Lines) })
		pass.Report(check.Finding{Tier: check.Advice, Path: name, Line: 1, Message: fmt.Sprintf(
			"%d lines of code in one file; its longest function is %s (line %d), with %d", o.Lines, longest.Name, longest.Line, longest.Lines)})
		return nil
	})
}

// isTable reports whether a file is mostly data and types, or the same few
// methods over and over. Neither reads any better in pieces.
func isTable(o outline.Outline) bool {
	lines, functions, names := 0, 0, map[string]bool{}
	for _, def := range o.Definitions {
		if def.Lines > 0 {
			lines, functions, names[def.Bare()] = lines+def.Lines, functions+1, true
		}
	}
	return lines*2 < o.Lines || len(names)*10 < functions
}

func longFiles(ctx context.Context, pass *check.Pass) (long []string, err error) {
	var mu sync.Mutex
	err = pass.Each(ctx, outline.IsProduct, func(ctx context.Context, name string) error {
		summary, err := outline.Scan(ctx, pass.Tree, name)
		if err != nil || summary.Lines <= pass.Thresholds[mostLines] {
			return err
		}
		generated, err := pass.Tree.Generated(ctx, name)
		if !generated {
			mu.Lock()
			defer mu.Unlock()
			long = append(long, name)
		}
		return err
	})
	slices.Sort(long)
	return long, err
}
