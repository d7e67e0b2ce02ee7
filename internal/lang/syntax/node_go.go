package syntax

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// goTree turns the standard library's trees into Nodes.
type goTree struct {
	fset  *token.FileSet
	types map[string]ast.Expr
}

func parseGo(src []byte) (*File, error) {
	g := goTree{token.NewFileSet(), map[string]ast.Expr{}}
	parsed, err := parser.ParseFile(g.fset, "", src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, ErrSyntax
	}
	for n := range ast.Preorder(parsed) {
		if spec, ok := n.(*ast.TypeSpec); ok {
			g.types[spec.Name.Name] = spec.Type
		}
	}
	return &File{Root: inherit(node(Block, "", lowerAll(g, parsed.Decls)...), 1), Comments: g.comments(parsed)}, nil
}

func (g goTree) comments(file *ast.File) (comments []*Node) {
	for _, group := range file.Comments {
		for _, c := range group.List {
			comments = append(comments, g.at(c, node(String, c.Text)))
		}
	}
	return comments
}

// receiverType names the type of a method, without a star or type parameters.
func receiverType(method *ast.FuncDecl) string {
	name, _, _ := strings.Cut(strings.TrimLeft(types.ExprString(method.Recv.List[0].Type), "*"), "[")
	return name
}

func lowerAll[T ast.Node](g goTree, list []T) []*Node {
	nodes := make([]*Node, len(list))
	for i, n := range list {
		nodes[i] = g.lower(n)
	}
	return nodes
}

func (g goTree) at(from ast.Node, n *Node) *Node {
	return inherit(n, g.fset.PositionFor(from.Pos(), false).Line)
}

func (g goTree) lower(n ast.Node) *Node {
	switch n := n.(type) {
	case nil:
		return node(Block, "")
	case ast.Expr:
		return g.at(n, g.expression(n))
	case ast.Stmt:
		return g.at(n, g.statement(n))
	default:
		return g.at(n, g.declaration(n))
	}
}

func (g goTree) expression(n ast.Expr) *Node {
	switch n := n.(type) {
	case *ast.Ident:
		return node(Name, n.Name)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(n.Value); err == nil {
			return node(String, text)
		}
		return number(n.Value)
	case *ast.ParenExpr:
		return g.lower(n.X)
	case *ast.StarExpr:
		return g.lower(n.X)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return g.lower(n.X)
		}
		return node(Op, n.Op.String(), g.lower(n.X))
	case *ast.BinaryExpr:
		return node(Op, n.Op.String(), g.lower(n.X), g.lower(n.Y))
	case *ast.SelectorExpr:
		return node(Member, n.Sel.Name, g.lower(n.X))
	case *ast.IndexExpr:
		return node(Index, "", g.lower(n.X), g.lower(n.Index))
	case *ast.SliceExpr:
		return node(Other, "slice", g.lower(n.X), g.lower(n.Low), g.lower(n.High))
	case *ast.TypeAssertExpr:
		return node(Other, "as", g.lower(n.X), g.lower(n.Type))
	case *ast.CallExpr:
		return node(Call, "", append([]*Node{g.lower(n.Fun)}, lowerAll(g, n.Args)...)...)
	case *ast.FuncLit:
		return g.function("", n.Body, nil, n.Type)
	case *ast.CompositeLit:
		return g.composite(n, n.Type)
	default:
		return node(Other, strings.ReplaceAll(types.ExprString(n), "interface{}", "any"))
	}
}

// composite names the fields of a struct whose type is in the file, whether or not the source does.
func (g goTree) composite(n *ast.CompositeLit, kind ast.Expr) *Node {
	list := node(List, "{}")
	if star, ok := kind.(*ast.StarExpr); ok {
		kind = star.X
	}
	switch named := kind.(type) {
	case *ast.Ident:
		list.Text, kind = named.Name, g.types[named.Name]
	case *ast.SelectorExpr:
		list.Text = named.Sel.Name
	}
	var element ast.Expr
	var fields []*Node
	switch kind := kind.(type) {
	case *ast.ArrayType:
		list.Text, element = "", kind.Elt
	case *ast.MapType:
		list.Text, element = "map", kind.Value
	case *ast.StructType:
		fields = g.names(kind.Fields)
	}
	for i, value := range n.Elts {
		var key *Node
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			key, value = g.lower(pair.Key), pair.Value
		} else if i < len(fields) {
			key = node(Name, fields[i].Text)
		}
		var kid *Node
		if inner, ok := value.(*ast.CompositeLit); ok && inner.Type == nil {
			kid = g.at(inner, g.composite(inner, element))
		} else {
			kid = g.lower(value)
		}
		if key != nil {
			if key.Kind == Name && element == nil {
				key.Kind = String
			}
			kid = g.at(value, node(Pair, "", key, kid))
		}
		list.Kids = append(list.Kids, kid)
	}
	return list
}

// names lists parameters or fields, each with its type as an attribute.
func (g goTree) names(lists ...*ast.FieldList) (names []*Node) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			declared := lowerAll(g, field.Names)
			if len(declared) == 0 {
				declared = []*Node{node(Name, "_")}
			}
			for _, name := range declared {
				name.Attrs = []*Node{g.lower(field.Type)}
			}
			names = append(names, declared...)
		}
	}
	return names
}

// function makes a receiver the first parameter, and named results variables of the body.
func (g goTree) function(name string, body *ast.BlockStmt, receiver *ast.FieldList, signature *ast.FuncType) *Node {
	block := node(Block, "")
	if results := signature.Results; results.NumFields() > 0 && len(results.List[0].Names) > 0 {
		block.Kids = g.declare(g.names(results))
	}
	if body != nil {
		block.Kids = append(block.Kids, lowerAll(g, body.List)...)
	}
	return node(Func, name, node(List, "", g.names(receiver, signature.Params)...), block)
}

func (g goTree) declare(names []*Node) []*Node {
	for i, name := range names {
		names[i] = node(Assign, ":=", name, g.lower(nil))
	}
	return names
}

func tuple(nodes []*Node) *Node {
	switch len(nodes) {
	case 0:
		return node(Block, "")
	case 1:
		return nodes[0]
	}
	return node(List, "", nodes...)
}

func (g goTree) statement(n ast.Stmt) *Node {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return node(Block, "scope", lowerAll(g, n.List)...)
	case *ast.ExprStmt:
		return g.lower(n.X)
	case *ast.DeclStmt:
		return g.lower(n.Decl)
	case *ast.LabeledStmt:
		return g.lower(n.Stmt)
	case *ast.AssignStmt:
		return node(Assign, n.Tok.String(), tuple(lowerAll(g, n.Lhs)), tuple(lowerAll(g, n.Rhs)))
	case *ast.IncDecStmt:
		return node(Assign, n.Tok.String()[:1]+"=", g.lower(n.X), number("1"))
	case *ast.IfStmt:
		return node(Block, "scope", g.lower(n.Init), node(If, "", g.lower(n.Cond), g.lower(n.Body), g.lower(n.Else)))
	case *ast.SwitchStmt:
		return node(Block, "scope", g.lower(n.Init), chain(g.lower(n.Tag), g.arms(n.Body)))
	case *ast.TypeSwitchStmt:
		return node(Block, "scope", g.lower(n.Init), g.lower(n.Assign), chain(node(Other, "type"), g.arms(n.Body)))
	case *ast.SelectStmt:
		return chain(node(Other, "select"), g.arms(n.Body))
	case *ast.RangeStmt:
		return node(Loop, "range", node(List, "", g.lower(n.Key), g.lower(n.Value)), g.lower(n.X), g.lower(n.Body))
	case *ast.ForStmt:
		body := node(Block, "", g.lower(n.Body), g.lower(n.Post))
		return node(Block, "scope", g.lower(n.Init), node(Loop, "while", g.lower(nil), g.lower(n.Cond), body))
	case *ast.ReturnStmt:
		return node(Jump, "return", tuple(lowerAll(g, n.Results)))
	case *ast.BranchStmt:
		// A goto can leave out the rest of a function, as a return does.
		words := map[token.Token]string{token.BREAK: "break", token.CONTINUE: "continue", token.GOTO: "return"}
		return node(Jump, words[n.Tok], g.lower(nil))
	case *ast.GoStmt:
		return node(Op, "go", g.lower(n.Call))
	case *ast.DeferStmt:
		return node(Op, "defer", g.lower(n.Call))
	case *ast.SendStmt:
		return node(Call, "", node(Member, "send", g.lower(n.Chan)), g.lower(n.Value))
	default:
		return node(Block, "")
	}
}

func (g goTree) arms(body *ast.BlockStmt) (arms []arm) {
	for _, clause := range body.List {
		switch c := clause.(type) {
		case *ast.CaseClause:
			arms = append(arms, arm{lowerAll(g, c.List), node(Block, "scope", lowerAll(g, c.Body)...)})
		case *ast.CommClause:
			arms = append(arms, arm{[]*Node{g.lower(c.Comm)}, node(Block, "scope", lowerAll(g, c.Body)...)})
		}
	}
	return arms
}

var goPackage = lazy.New(`([^/.]+)(?:[/.]v\d+)?$`)

func (g goTree) declaration(n ast.Node) *Node {
	switch n := n.(type) {
	case *ast.GenDecl:
		return node(Block, "", lowerAll(g, n.Specs)...)
	case *ast.ValueSpec:
		return node(Assign, ":=", tuple(lowerAll(g, n.Names)), tuple(lowerAll(g, n.Values)))
	case *ast.ImportSpec:
		module, name := strings.Trim(n.Path.Value, "\"`"), "_"
		if n.Name != nil {
			name = strings.Replace(n.Name.Name, ".", "*", 1)
		} else if match := goPackage.FindStringSubmatch(module); match != nil {
			name = match[1]
		}
		return node(Import, name, node(String, module))
	case *ast.TypeSpec:
		var fields []*Node
		switch kind := n.Type.(type) {
		case *ast.StructType:
			fields = g.names(kind.Fields)
		case *ast.InterfaceType:
			fields = g.names(kind.Methods)
		}
		return node(Class, n.Name.Name, node(List, ""), node(Block, "", g.declare(fields)...))
	case *ast.FuncDecl:
		fn := g.function(n.Name.Name, n.Body, n.Recv, n.Type)
		if n.Recv.NumFields() == 0 {
			return fn
		}
		return node(Class, receiverType(n), node(List, ""), node(Block, "", fn))
	default:
		return node(Other, fmt.Sprintf("%T", n))
	}
}
