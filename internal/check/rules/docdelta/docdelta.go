// Package docdelta reports the symbols that documents name and the code has since lost.
package docdelta

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

// Rule returns the rule DOC_DELTA.
func Rule() check.Rule {
	return check.Rule{
		Type:         "DOC_DELTA",
		Doc:          doc,
		Depth:        check.DepthDocs,
		Pure:         true,
		Thresholds:   map[string]int{"doc_delta_search_files": 500},
		Subject:      "Update the symbols that {path} names",
		Instructions: instructions,
		DocsOnly:     true,
		Scope:        func(path string) []string { return []string{path} },
		Run:          run,
		Repaired:     check.Judge(judge).Repaired,
	}
}

var (
	// symbol matches a name with any qualifiers before it and arguments after it.
	symbol = lazy.New(`^[@~*.]?(?:\w+(?:\.|::|#))*([A-Za-z]\w{3,}[A-Za-z0-9])(?:\(.*)?$`)
	// record matches the documents that describe another time than the present.
	record = lazy.New(`migrat|upgrad|deprecat|breaking|archive|(?:^|[/_-])(?:adrs?|rfcs?|proposals?|plans?|decisions|versioned|v\d[\d.x]*)[/_.-]`)
)

// symbols lists the identifiers in a document's code spans.
func symbols(src []byte) ([]link.Mention, error) {
	var found []link.Mention
	for l := range markdown.Lines(string(src)) {
		for at, code := range l.Code() {
			if l.Fenced || !strings.ContainsAny(code, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
				continue
			}
			if m := symbol.FindStringSubmatchIndex(code); m != nil && link.IsCompound(code[m[2]:m[3]]) {
				found = append(found, link.Mention{Text: strings.Clone(code[m[2]:m[3]]), Start: at + m[2], Line: l.Number})
			}
		}
	}
	return found, nil
}

// orphans maps documents to their mentions of symbols that no code uses.
func orphans(ctx context.Context, t *tree.Tree, docs []string) (map[string][]link.Mention, error) {
	byDoc := map[string][]link.Mention{}
	var words []string
	for _, name := range docs {
		mentions, err := tree.Derive(ctx, t, name, "symbols", symbols)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		byDoc[name] = mentions
		for _, m := range mentions {
			words = append(words, m.Text)
		}
	}
	absent, err := link.Absent(ctx, t, words)
	for name, mentions := range byDoc {
		byDoc[name] = slices.DeleteFunc(slices.Clone(mentions), func(m link.Mention) bool { return !absent[m.Text] })
	}
	return byDoc, err
}

func run(ctx context.Context, pass *check.Pass) error {
	t := pass.Tree
	var docs []string
	for _, f := range pass.Files {
		if tree.IsProse(f.Path) && !tree.IsDated(f.Path) && chain.Kind(f.Path) != "SYNC" && !record.MatchString(strings.ToLower(f.Path)) {
			docs = append(docs, f.Path)
		}
	}
	byDoc, err := orphans(ctx, t, docs)
	if err != nil {
		return err
	}
	var queries []query
	for _, name := range docs {
		if byDoc[name], err = link.Current(ctx, t, name, byDoc[name]); err != nil {
			return err
		} else if len(byDoc[name]) > 0 {
			queries = append(queries, newQuery(t, name, byDoc[name], pass.Thresholds["doc_delta_search_files"]))
		}
	}
	if len(queries) == 0 {
		return nil
	}
	losses, err := tree.Recall(t, fmt.Sprint("losses ", queries), func() ([]loss, error) { return search(ctx, t, queries) })
	if tree.NoHistory(err) {
		pass.Skipf("symbols in documents were not checked, because %v", err)
		return nil
	} else if err != nil {
		return err
	}
	for _, l := range losses {
		heir, err := l.heir(ctx, t)
		if err != nil {
			return err
		}
		for _, m := range byDoc[l.Doc] {
			if m.Text == l.Symbol {
				pass.Report(l.finding(m, heir, pass.Fixes))
			}
		}
	}
	return nil
}

func (l loss) finding(m link.Mention, heir string, fixes bool) check.Finding {
	f := check.Finding{Path: l.Doc, Line: m.Line, Key: m.Text}
	if heir == "" {
		f.Tier = check.Advice
		f.Message = fmt.Sprintf("%s is gone from the code: %s declared it when this was written, in %s",
			m.Text, l.Path, git.Short(l.Commit))
		return f
	}
	f.Message = fmt.Sprintf("%s is now called %s, in %s", m.Text, heir, l.Path)
	if fixes {
		f.Fix = &check.Fix{
			Description: fmt.Sprintf("%s -> %s (the same declaration under a new name)", m.Text, heir),
			Edits:       []check.Edit{{Start: m.Start, End: m.Start + len(m.Text), Text: heir}},
		}
	}
	return f
}

func judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	name := findings[0].Path
	r, err := link.RewriteOf(ctx, base, head, name)
	if err != nil {
		return nil, err
	}
	byDoc, err := orphans(ctx, head, []string{name})
	invented := slices.IndexFunc(byDoc[name], func(m link.Mention) bool { return !strings.Contains(r.Before, m.Text) })
	reasons := r.Objections(findings)
	for i, f := range findings {
		if invented >= 0 {
			reasons[i] = fmt.Sprintf("%s gave way to %s, which is not in the code either", f.Key, byDoc[name][invented].Text)
		}
	}
	return reasons, err
}
