package staleimpl

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A misnomer is a Go doc comment that opens with another identifier than the one it documents.
type misnomer struct {
	link.Mention
	Name string
}

var (
	declaration = lazy.New(`^(?:func (?:\([^)]*\) )?|type )(\w+)`)
	// opening matches a first line that reads as a sentence about its first word.
	opening = lazy.New(`^// ([A-Za-z][A-Za-z0-9]*)(?:\(\))? (?:[a-z]+s|will|can)\b`)
)

// misnomers scans lines, and parses only a file that seems to have one.
func misnomers(src []byte) ([]misnomer, error) {
	var found []misnomer
	at, number, first, firstLine := 0, 0, -1, 0
	for line := range bytes.Lines(src) {
		number++
		if !bytes.HasPrefix(line, []byte("//")) {
			if first >= 0 {
				if m, ok := misnamed(src[first:at], line); ok {
					m.Start, m.Line = first+len("// "), firstLine
					found = append(found, m)
				}
			}
			first = -1
		} else if first < 0 {
			first, firstLine = at, number
		}
		at += len(line)
	}
	if len(found) == 0 {
		return nil, nil
	}
	docs := docComments(string(src))
	return slices.DeleteFunc(found, func(m misnomer) bool {
		return !slices.ContainsFunc(docs[m.Name], func(text string) bool { return strings.HasPrefix(text, m.Text) })
	}), nil
}

func misnamed(comment, line []byte) (misnomer, bool) {
	word, _, _ := bytes.Cut(bytes.TrimPrefix(comment, []byte("// ")), []byte(" "))
	if bytes.Contains(line, slices.Concat([]byte(" "), word, []byte("("))) || !link.IsCompound(string(bytes.TrimSuffix(word, []byte("()")))) {
		return misnomer{}, false
	}
	open, decl := opening.FindSubmatch(comment), declaration.FindSubmatch(line)
	if open == nil || decl == nil {
		return misnomer{}, false
	}
	// A name that differs only in case misleads nobody, and a comment that goes on to give the name knows it.
	m := misnomer{link.Mention{Text: string(open[1])}, string(decl[1])}
	knows := slices.ContainsFunc(slices.Collect(link.Compounds(comment)), func(w []byte) bool { return string(w) == m.Name })
	return m, !strings.EqualFold(m.Text, m.Name) && !knows && m.Name != "_" && m.Name != "init"
}

// docComments maps the names of a file's functions, methods and types to their doc comments.
func docComments(src string) map[string][]string {
	docs := map[string][]string{}
	file, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.ParseComments|parser.SkipObjectResolution) // what parses is enough
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			docs[decl.Name.Name] = append(docs[decl.Name.Name], decl.Doc.Text())
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					docs[spec.Name.Name] = append(docs[spec.Name.Name], decl.Doc.Text())
				}
			}
		}
	}
	return docs
}

func reportComments(ctx context.Context, pass *check.Pass) error {
	byFile := map[string][]misnomer{}
	var words []string
	for _, f := range pass.Files {
		if path.Ext(f.Path) != ".go" || tree.IsTest(f.Path) {
			continue
		}
		found, err := tree.Derive(ctx, pass.Tree, f.Path, "misnomers", misnomers)
		if err != nil && !tree.Unreadable(err) {
			return err
		}
		for _, m := range found {
			byFile[f.Path], words = append(byFile[f.Path], m), append(words, m.Text)
		}
	}
	absent, err := link.Absent(ctx, pass.Tree, words)
	if err != nil {
		return err
	}
	return pass.Each(ctx, func(name string) bool { return byFile[name] != nil }, func(ctx context.Context, name string) error {
		for _, m := range byFile[name] {
			if !absent[m.Text] {
				continue
			}
			if ok, err := m.isName(ctx, pass.Tree, name); tree.NoHistory(err) {
				pass.Skipf("what needs history was not checked, because %v", err)
			} else if err != nil {
				return err
			} else if ok {
				pass.Report(m.finding(name, pass.Fixes))
			}
		}
		return nil
	})
}

// isName tells an identifier from a word such as GitHub: it is a variant of the
// declared name and not merely a part of it, or the file once declared it.
func (m misnomer) isName(ctx context.Context, t *tree.Tree, file string) (bool, error) {
	if link.Akin(m.Text, m.Name) && !strings.Contains(strings.ToLower(m.Name), strings.ToLower(m.Text)) || link.Humps(m.Text) > 2 {
		return true, nil
	}
	return tree.Recall(t, "declared "+file+" "+m.Text, func() (bool, error) {
		revisions, err := t.Revisions(ctx, 0, file)
		if err != nil {
			return false, err
		}
		for _, rev := range revisions {
			src, err := t.Version(ctx, rev.New)
			if !bytes.Contains(src, []byte(m.Text)) || err != nil {
				return false, err
			} else if docComments(string(src))[m.Text] != nil {
				return true, nil
			}
		}
		return false, nil
	})
}

func (m misnomer) finding(file string, fixes bool) check.Finding {
	f := check.Finding{Path: file, Line: m.Line, Key: m.Name + " " + m.Text,
		Message: fmt.Sprintf("the doc comment of %s opens with %s, which is nowhere in the code", m.Name, m.Text)}
	if fixes {
		f.Fix = &check.Fix{
			Description: fmt.Sprintf("%s -> %s (the name that the comment documents)", m.Text, m.Name),
			Edits:       []check.Edit{{Start: m.Start, End: m.Start + len(m.Text), Text: m.Name}},
		}
	}
	return f
}

func judgeComments(r link.Rewrite, findings []check.Finding) []string {
	before, after := docComments(r.Before), docComments(r.After)
	reasons := make([]string, len(findings))
	for i, f := range findings {
		name, former, _ := strings.Cut(f.Key, " ")
		// Methods of several types may share a name, and keep their order.
		for j, was := range before[name] {
			switch {
			case !strings.HasPrefix(was, former):
			case j >= len(after[name]) || !slices.Contains(strings.Fields(strings.ReplaceAll(after[name][j], "()", "")), name):
				reasons[i] = "the doc comment of " + name + " has to stay, and open with that name"
			case 2*len(link.Words(after[name][j])) <= len(link.Words(was)):
				reasons[i] = "the doc comment of " + name + " lost most of its text"
			}
		}
	}
	return reasons
}
