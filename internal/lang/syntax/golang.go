package syntax

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

func (r *reading) scanGo() bool {
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, "", r.src, parser.ParseComments|parser.SkipObjectResolution)
	compiled := compiledComments(parsed)

	file := token.NewFileSet().AddFile("", -1, len(r.src))
	var s scanner.Scanner
	s.Init(file, r.src, nil, scanner.ScanComments)
	for {
		pos, tok, text := s.Scan()
		holdsToken := func(n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }
		switch {
		case tok == token.EOF:
			return err == nil
		case tok == token.SEMICOLON:
			r.token(";")
		case tok == token.COMMENT && !slices.ContainsFunc(compiled, holdsToken):
			start := file.Offset(pos)
			r.comment(start, start+commentLength(r.src[start:]))
		default:
			r.token(tok.String() + " " + text)
		}
	}
}

// commentLength measures a comment in the source, since the scanner's copy has
// lost its carriage returns.
func commentLength(src []byte) int {
	closer := []byte("\n")
	if src[1] == '*' {
		closer = []byte("*/")
	}
	if i := bytes.Index(src[2:], closer); i >= 0 {
		return 2 + i + len(closer)
	}
	return len(src)
}

// compiledComments returns the nodes in which comments are code: cgo preambles,
// and the bodies of examples, whose last comment is the expected output.
func compiledComments(file *ast.File) []ast.Node {
	var nodes []ast.Node
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if strings.HasPrefix(decl.Name.Name, "Example") && decl.Body != nil {
				nodes = append(nodes, decl.Body)
			}
		case *ast.GenDecl:
			if !slices.ContainsFunc(decl.Specs, importsC) {
				continue
			}
			nodes = append(nodes, decl)
			if decl.Doc != nil {
				nodes = append(nodes, decl.Doc)
			}
		}
	}
	return nodes
}

func importsC(spec ast.Spec) bool {
	imported, ok := spec.(*ast.ImportSpec)
	return ok && imported.Path.Value == `"C"`
}
