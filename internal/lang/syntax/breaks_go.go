package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
)

// A goBreaker finds the breaks of a Go file.
type goBreaker struct {
	*breaker
	file *token.File
	src  []byte
}

func (b *breaker) readGo(src []byte) error {
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, "", src, parser.SkipObjectResolution)
	if err != nil {
		return ErrSyntax
	}
	g := goBreaker{b, fset.File(parsed.Pos()), src}
	for _, declaration := range parsed.Decls {
		if fn, ok := declaration.(*ast.FuncDecl); ok && fn.Body != nil {
			b.inFunction(fn.Name.Name, g.line(fn.Pos()), g.line(fn.End()), func() { g.function(fn) })
		} else {
			ast.Inspect(declaration, g.visit)
		}
	}
	return nil
}

func (g goBreaker) line(pos token.Pos) int { return g.file.PositionFor(pos, false).Line }

func (g goBreaker) span(pos token.Pos, length int) Span {
	return Span{g.file.Offset(pos), g.file.Offset(pos) + length}
}

func (g goBreaker) text(n ast.Node) string {
	return string(g.src[g.file.Offset(n.Pos()):g.file.Offset(n.End())])
}

// function leaves the body in place behind its breaks, so that what it imports is still used.
func (g goBreaker) function(fn *ast.FuncDecl) {
	const crash = `if true { panic("broken on purpose") };`
	// Recovering returns zero values with no need to name their types, which a parameter may shadow.
	g.body(g.line(fn.Pos()), g.span(fn.Body.Lbrace+1, 0), crash, "defer func() { _ = recover() }(); "+crash)
	ast.Inspect(fn.Body, g.visit)
}

func (g goBreaker) visit(n ast.Node) bool {
	literal := func(text string) { g.value(g.line(n.Pos()), g.span(n.Pos(), len(text)), text) }
	operator := func(pos token.Pos, op token.Token) {
		g.operator(g.line(pos), g.span(pos, len(op.String())), op.String())
	}
	switch n := n.(type) {
	case *ast.ImportSpec:
		return false
	case *ast.Field:
		if n.Tag != nil {
			g.visit(n.Tag)
		}
		return false
	case *ast.IfStmt:
		text := g.text(n.Cond)
		g.condition(g.line(n.Cond.Pos()), g.span(n.Cond.Pos(), len(text)), text, "!(%s)", "false && (%s)", n.Else == nil)
	case *ast.BinaryExpr:
		operator(n.OpPos, n.Op)
	case *ast.AssignStmt:
		operator(n.TokPos, n.Tok)
	case *ast.BasicLit:
		if n.Kind != token.CHAR {
			literal(n.Value)
		}
	case *ast.Ident:
		literal(n.Name)
	}
	return true
}
