// Package nodocsref reports the source files that lack the DOCS marker which their neighbours have.
package nodocsref

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

// Rule returns the rule NO_DOCS_REF.
func Rule() check.Rule {
	return check.Rule{
		Type:         "NO_DOCS_REF",
		Doc:          doc,
		Depth:        check.DepthLinks,
		Pure:         true,
		Thresholds:   map[string]int{"docs_ref_lines": 10},
		Subject:      "Point {path} at its documentation",
		Instructions: instructions,
		DocsOnly:     true,
		Scope:        func(path string) []string { return []string{path} },
		Run:          run,
		Repaired:     check.Judge(judge).Repaired,
	}
}

// A folder is how the source files of one directory follow the convention.
type folder struct {
	marked int
	bare   []string // long enough to need a marker
	docs   []string // the documents of chains that the markers name
}

func survey(ctx context.Context, t *tree.Tree, dir string, fewestLines int) (folder, error) {
	return tree.Once(t, fmt.Sprint("docs refs ", dir, fewestLines), func() (folder, error) {
		var f folder
		for _, file := range t.Under(dir) {
			if path.Dir(file.Path) != dir || !chain.IsSource(file.Path) {
				continue
			}
			markers, err := chain.Markers(ctx, t, file.Path)
			if err != nil {
				return f, err
			}
			if len(markers) > 0 {
				f.marked++
				f.docs = append(f.docs, markers[0].Dest)
				continue
			}
			lines, err := tree.Derive(ctx, t, file.Path, "lines-without-docs", func(src []byte) (int, error) {
				if bytes.Contains(src, []byte("DOCS:")) {
					return 0, nil // in a form of its own, such as a URL
				}
				return bytes.Count(src, []byte("\n")), nil
			})
			if err != nil && !tree.Unreadable(err) {
				return f, err
			} else if lines >= fewestLines {
				f.bare = append(f.bare, file.Path)
			}
		}
		slices.Sort(f.docs)
		f.docs = slices.Compact(f.docs)
		return f, nil
	})
}

func run(ctx context.Context, pass *check.Pass) error {
	chains := chain.All(pass.Tree.Files())
	if len(chains) == 0 {
		return nil
	}
	inChain := func(name string) bool { return chains[path.Dir(name)] != nil || chains[path.Clean(name)] != nil }
	return pass.Each(ctx, chain.IsSource, func(ctx context.Context, name string) error {
		dir, err := survey(ctx, pass.Tree, path.Dir(name), pass.Thresholds["docs_ref_lines"])
		if dir.marked <= len(dir.bare) || !slices.Contains(dir.bare, name) || !slices.ContainsFunc(dir.docs, inChain) {
			return err
		}
		docs := strings.Join(dir.docs, ", ")
		message := fmt.Sprintf("has no DOCS marker, though %d files beside it point at %s", dir.marked, docs)
		f := check.Finding{Path: name, Line: 1, Message: message}
		if pass.Fixes && len(dir.docs) == 1 && pass.Tree.Has(dir.docs[0]) {
			f.Fix, err = fix(ctx, pass.Tree, name, dir.docs[0])
		}
		pass.Report(f)
		return err
	})
}

// preamble matches what has to stay first in a file's text: a #! line and an encoding.
var preamble = lazy.New(`\A(?:#!/.*\n)?(?:#.*coding[:=].*\n)?`)

// fix adds a marker, in whichever kind of comment leaves the code as it was.
func fix(ctx context.Context, t *tree.Tree, name, doc string) (*check.Fix, error) {
	src, err := t.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	at := plaintext.Start(src)
	at += len(preamble.Find(src[at:]))
	end := "\n\n"
	if bytes.Contains(src, []byte("\r\n")) {
		end = "\r\n\r\n"
	}
	for _, comment := range []string{"//", "#"} {
		text := comment + " DOCS: " + doc + end
		if syntax.SameCode(name, src, slices.Concat(src[:at], []byte(text), src[at:])) {
			return &check.Fix{
				Description: "add DOCS: " + doc + " (every marker in the folder names it)",
				Edits:       []check.Edit{{Start: at, End: at, Text: text}},
			}, nil
		}
	}
	return nil, nil
}

func judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	name := findings[0].Path
	markers, err := chain.Markers(ctx, head, name)
	if err != nil || len(markers) == 0 {
		return []string{"the file still has no comment of the form DOCS: <path from the root>"}, err
	}
	dest := path.Clean(markers[0].Dest)
	dir, err := survey(ctx, base, path.Dir(name), 0)
	if err != nil {
		return nil, err
	}
	if !head.Has(dest) && !head.IsDir(dest) || chain.Kind(dest) == "" && !slices.Contains(dir.docs, markers[0].Dest) {
		return []string{"the marker names " + dest + ", which is not a document of a chain"}, nil
	}
	why, err := link.Hollow(ctx, base, head, dest)
	if why != "" {
		why = "the marker leads to " + why
	}
	return []string{why}, err
}
