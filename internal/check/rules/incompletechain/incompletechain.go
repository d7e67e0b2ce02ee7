// Package incompletechain reports the doc chains that lack some of their documents.
package incompletechain

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/repo/tree"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

// Rule returns the rule INCOMPLETE_CHAIN.
func Rule() check.Rule {
	return check.Rule{
		Type:         "INCOMPLETE_CHAIN",
		Doc:          doc,
		Depth:        check.DepthDocs,
		Pure:         true,
		Template:     "TASK_create_doc",
		Subject:      "Complete the doc chain of {path}",
		Instructions: instructions,
		DocsOnly:     true,
		Scope:        func(name string) []string { return []string{path.Dir(name)} },
		Run:          run,
		Repaired:     check.Judge(judge).Repaired,
	}
}

func run(ctx context.Context, pass *check.Pass) error {
	chains := chain.All(pass.Tree.Files())
	if len(chains) == 0 {
		return nil
	}
	isHead := func(name string) bool { return chains[path.Dir(name)].Head() == name }
	return pass.Each(ctx, isHead, func(_ context.Context, name string) error {
		if kinds := missing(pass.Tree, chains, path.Dir(name)); len(kinds) > 0 {
			message := fmt.Sprintf("the doc chain in %s lacks %s", path.Dir(name), strings.Join(kinds, ", "))
			pass.Report(check.Finding{Path: name, Line: 1, Message: message})
		}
		return nil
	})
}

// missing lists the kinds that a chain lacks. A document that grew too long may have become a folder.
func missing(t *tree.Tree, chains map[string]chain.Chain, dir string) []string {
	return slices.DeleteFunc(chain.Kinds(), func(kind string) bool {
		return chains[dir][kind] != "" || t.IsDir(path.Join(dir, kind))
	})
}

func judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	dir := path.Dir(findings[0].Path)
	before, after := chain.All(base.Files()), chain.All(head.Files())
	var reasons []string
	for _, name := range slices.Sorted(maps.Values(before[dir])) {
		if !head.Has(name) {
			reasons = append(reasons, name+" was deleted or renamed")
		}
	}
	for _, kind := range missing(base, before, dir) {
		name := cmp.Or(after[dir][kind], path.Join(dir, kind+".md"))
		if why, err := link.Thin(ctx, base, head, name); err != nil {
			return nil, err
		} else if why != "" {
			reasons = append(reasons, name+" "+why)
		}
	}
	return []string{strings.Join(reasons, "; ")}, nil
}
