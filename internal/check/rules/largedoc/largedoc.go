// Package largedoc reports documentation that is read whole and has grown too long for that.
package largedoc

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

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

// Rule returns the rule LARGE_DOC_MODULE.
func Rule() check.Rule {
	return check.Rule{
		Type:         "LARGE_DOC_MODULE",
		Doc:          doc,
		Depth:        check.DepthDocs,
		Pure:         true,
		Thresholds:   map[string]int{"large_doc_chars": 62500},
		Subject:      "Split the documentation at {path}",
		Instructions: instructions,
		DocsOnly:     true,
		Run:          run,
		Repaired:     check.Judge(judge).Repaired,
	}
}

// alwaysLoaded reports whether an agent reads a file at the start of every session.
func alwaysLoaded(name string) bool {
	guides := []string{
		"AGENTS.md", "AGENT.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", ".cursorrules", ".windsurfrules",
	}
	return slices.Contains(guides, path.Base(name))
}

// unit lists the files that are read together with one that a finding is on.
func unit(t *tree.Tree, name string) []string {
	if alwaysLoaded(name) {
		return []string{name}
	}
	var names []string
	for _, f := range t.Under(path.Dir(name)) {
		if path.Dir(f.Path) == path.Dir(name) && tree.IsMarkdown(f.Path) {
			names = append(names, f.Path)
		}
	}
	return names
}

func run(ctx context.Context, pass *check.Pass) error {
	chains, limit := chain.All(pass.Tree.Files()), pass.Thresholds["large_doc_chars"]
	filter := func(name string) bool {
		return alwaysLoaded(name) || len(chains) > 0 && chains[path.Dir(name)].Head() == name
	}
	return pass.Each(ctx, filter, func(ctx context.Context, name string) error {
		total := 0
		for _, file := range unit(pass.Tree, name) {
			n, err := tree.DeriveText(ctx, pass.Tree, file, "characters", characters)
			if err != nil {
				return err
			}
			total += n
		}
		if total <= limit {
			return nil
		}
		what := "the doc chain in " + path.Dir(name)
		if alwaysLoaded(name) {
			what = "this file, which agents load in every session,"
		}
		message := fmt.Sprintf("%s has %d characters (the limit is %d)", what, total, limit)
		pass.Report(check.Finding{Tier: check.Advice, Path: name, Line: 1, Message: message})
		return nil
	})
}

// characters counts a Windows line end as one.
func characters(text []byte) (int, error) {
	return utf8.RuneCount(text) - bytes.Count(text, []byte("\r\n")), nil
}

// judge requires that the text which left the unit is in a document that the unit names.
func judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	const leastKept = 0.9
	name := findings[0].Path
	if dir := path.Dir(name); len(chain.All(head.Files())[dir]) < len(chain.All(base.Files())[dir]) {
		return []string{"the chain lost one of its documents"}, nil
	}
	before, err := text(ctx, base, unit(base, name))
	if err != nil {
		return nil, err
	}
	stays := unit(head, name)
	after, err := text(ctx, head, stays)
	if err != nil {
		return nil, err
	}
	var named []string
	for _, f := range head.Files() {
		if tree.IsProse(f.Path) && !slices.Contains(stays, f.Path) && strings.Contains(after, path.Base(f.Path)) {
			named = append(named, f.Path)
		}
	}
	moved, err := text(ctx, head, named)
	// Lines are counted once, since dropping a repeat loses nothing.
	distinct := strings.Join(slices.Compact(slices.Sorted(strings.Lines(before))), " ")
	if kept := link.Kept(link.Words(distinct), link.Words(after+moved)); kept < leastKept {
		lost := fmt.Sprintf("%.0f%% of the text was deleted, or moved where no link leads", 100*(1-kept))
		return []string{lost + ": move it to documents that this one links to"}, err
	}
	return []string{""}, err
}

func text(ctx context.Context, t *tree.Tree, names []string) (string, error) {
	var all strings.Builder
	for _, name := range names {
		src, err := t.Read(ctx, name)
		if err != nil && !tree.Unreadable(err) {
			return "", err
		}
		all.WriteString(string(src) + "\n")
	}
	return all.String(), nil
}
