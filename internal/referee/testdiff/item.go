package testdiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
)

// An Item is a test, or one of the declarations and statements that stand beside tests.
type Item struct {
	*syntax.Node
	// Name is a test's title, or the name that a declaration binds. A plain statement has none.
	Name   string
	IsTest bool

	file  *outline
	group *group
}

// IsHook reports whether an item runs, or takes effect, without a test's calling it.
func (item *Item) IsHook() bool {
	switch {
	case item.IsTest:
		return false
	case item.Is(syntax.Import):
		return item.Text == "_" && item.file.dialect != syntax.Go
	case item.Name == "":
		return !item.makesTests() && !isMainGuard(item.Node) && !isExport(item.Node)
	}
	// A function of the file's own may be named for what it asserts. A method of that name replaces the framework's.
	overrides := item.group.parent != nil && item.file.dialect == syntax.Python
	likeHelper := slices.ContainsFunc([]string{"run", "assert", "fail"}, func(word string) bool {
		return strings.HasPrefix(strings.ToLower(item.Name), word)
	})
	named := hookName.MatchString(item.Name) && (overrides || !likeHelper)
	blank := item.Name == "_" && !item.Has(func(n *syntax.Node) bool { return n.Is(syntax.Func) })
	marked := slices.ContainsFunc(item.Attrs, func(attr *syntax.Node) bool {
		return hookCall.MatchString(attr.Dotted()) || attr.Has(func(n *syntax.Node) bool { return n.Text == "autouse" })
	})
	return named && !blank || marked
}

// isMock reports whether a call is one such as jest.mock or vi.doMock, which takes a name and a function as a test does.
func isMock(call *syntax.Node) bool { return strings.HasSuffix(call.Dotted(), "ock") }

// makesTests reports whether a statement is a check in itself, or a loop or the like that has tests in it.
func (item *Item) makesTests() bool {
	return item.Name == "" && (IsCheck(item.Node) || item.Has(func(n *syntax.Node) bool {
		_, fn := callback(n)
		return fn != nil && !isMock(n) && !strings.HasSuffix(n.Dotted(), ".on")
	}))
}

func isMainGuard(n *syntax.Node) bool {
	return n.Is(syntax.If) && n.Kids[0].Has(func(part *syntax.Node) bool { return part.Is(syntax.Name, "__name__", "TYPE_CHECKING") })
}

func isExport(n *syntax.Node) bool {
	return n.Is(syntax.Assign) && strings.HasPrefix(strings.TrimPrefix(n.Kids[0].Dotted(), "module."), "exports")
}

// key tells an item from the others of its file, but for those with the same name in the same group.
func (item *Item) key() string {
	return fmt.Sprintf("%s\x00%s\x00%s\x00%t", item.file.path, item.group.key, item.Name, item.IsTest)
}

func (item *Item) title() Title {
	if !item.IsTest {
		return Title{}
	}
	return Title{item.file.path, item.Name}
}

// describe names an item in a sentence.
func (item *Item) describe() string {
	switch {
	case item.IsTest:
		return fmt.Sprintf("the test %q", item.Name)
	case item.Name != "":
		return "`" + item.Name + "`, which tests use,"
	case item.makesTests():
		return "this check"
	}
	return "code that runs with the tests"
}

// untitled returns the item's tree without its name.
func (item *Item) untitled() *syntax.Node {
	n := *item.Node
	if _, fn := callback(item.Node); fn != nil {
		n.Kids = slices.Concat(n.Kids[:1], n.Kids[2:])
	} else if n.Is(syntax.Func) {
		n.Text = ""
	}
	return &n
}
