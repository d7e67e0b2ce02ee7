// Package impllink reports documentation and comments that point at source
// files which are gone.
package impllink

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

// Rule returns the rule BROKEN_IMPL_LINK.
func Rule() check.Rule {
	return check.Rule{
		Type:         "BROKEN_IMPL_LINK",
		Doc:          doc,
		Depth:        check.DepthLinks,
		Pure:         true,
		Subject:      "Fix stale source references in {path}",
		Instructions: instructions,
		DocsOnly:     true,
		Run:          run,
		Repaired:     link.Finder(references).Judge(judge).Repaired,
	}
}

func run(ctx context.Context, pass *check.Pass) error {
	// The walk through history takes longest of all, so it starts at the first word that will need it.
	var walk sync.WaitGroup
	defer walk.Wait()
	startWalk := sync.OnceFunc(func() {
		walk.Go(func() { _, _ = pass.Tree.History(ctx) }) // whoever needs it asks again
	})
	if pass.Tree.HistoryErr() == nil {
		err := pass.Each(ctx, mayCite, func(ctx context.Context, name string) error {
			words, err := pathWords(ctx, pass.Tree, name)
			if len(words) > 0 {
				startWalk()
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := link.Report(ctx, pass, link.ToSource); err != nil {
		return err
	}
	if err := link.Finder(references).Report(ctx, pass, chain.MayMark, link.ToSource); err != nil {
		return err
	}
	err := pass.Tree.HistoryErr()
	if err == nil {
		err = pass.Each(ctx, mayCite, func(ctx context.Context, name string) error { return reportPaths(ctx, pass, name) })
	}
	if tree.NoHistory(err) {
		pass.Skipf("paths in prose and comments were not checked, because %v", err)
		return nil
	}
	return err
}

// references lists a file's markers, and what it refers to if it is reStructuredText.
func references(ctx context.Context, t *tree.Tree, name string) ([]markdown.Link, error) {
	markers, err := chain.Markers(ctx, t, name)
	if err != nil {
		return nil, err
	}
	files, err := link.RST(ctx, t, name)
	return slices.Concat(markers, files), err
}

// mayCite leaves out changelogs and upgrade guides, which are right to name the paths of their day.
func mayCite(name string) bool {
	if !tree.IsProse(name) {
		return syntax.Known(name)
	}
	base := strings.ToLower(path.Base(name))
	return !tree.IsDated(name) && !strings.Contains(base, "migrat") && !strings.Contains(base, "upgrad")
}

func reportPaths(ctx context.Context, pass *check.Pass, name string) error {
	found, err := staleIn(ctx, pass.Tree, name)
	if len(found) == 0 {
		return err
	}
	src, err := pass.Tree.Read(ctx, name)
	if err != nil {
		return err
	}
	for _, s := range found {
		f := check.Finding{Path: name, Line: 1 + bytes.Count(src[:s.start], []byte("\n")), Key: s.key()}
		f.Message = s.text + " no longer exists: its removal is staged"
		if s.removal.Commit != "" {
			f.Message = fmt.Sprintf("%s no longer exists: it left that path in %s", s.text, git.Short(s.removal.Commit))
		}
		if pass.Fixes {
			if f.Fix, err = s.fix(ctx, pass.Tree, name, src); err != nil {
				return err
			}
		}
		pass.Report(f)
	}
	return nil
}
