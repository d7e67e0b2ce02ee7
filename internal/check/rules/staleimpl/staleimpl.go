// Package staleimpl reports descriptions that the implementation has left behind.
package staleimpl

import (
	"context"
	_ "embed"
	"fmt"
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

// Rule returns the rule STALE_IMPL.
func Rule() check.Rule {
	return check.Rule{
		Type:         "STALE_IMPL",
		Doc:          doc,
		Depth:        check.DepthDocs,
		Pure:         true,
		Subject:      "Bring {path} in line with the implementation",
		Instructions: instructions,
		DocsOnly:     true,
		Scope:        func(path string) []string { return []string{path} },
		Run:          run,
		Repaired:     check.Judge(judge).Repaired,
	}
}

func run(ctx context.Context, pass *check.Pass) error {
	for _, part := range []func(context.Context, *check.Pass) error{reportComments, reportCommands, reportScripts, reportLayout} {
		if err := part(ctx, pass); tree.NoHistory(err) {
			pass.Skipf("what needs history was not checked, because %v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	name := findings[0].Path
	r, err := link.RewriteOf(ctx, base, head, name)
	if err != nil {
		return nil, err
	}
	if path.Ext(name) == ".go" {
		return judgeComments(r, findings), nil
	}
	unmet := undefinedCommands
	if chain.Kind(name) != "" {
		unmet = missingFiles
	}
	mentions, err := unmet(ctx, head, name)
	if err != nil {
		return nil, err
	}
	scripts, err := missingScripts(ctx, head, name)
	for _, c := range scripts {
		mentions = append(mentions, c.Mention)
	}
	reasons := r.Objections(findings)
	if i := slices.IndexFunc(mentions, func(m link.Mention) bool { return !strings.Contains(r.Before, m.Text) }); i >= 0 {
		for j, f := range findings {
			reasons[j] = fmt.Sprintf("%s gave way to %s, which does not exist either", f.Key, mentions[i].Text)
		}
	}
	return reasons, err
}
