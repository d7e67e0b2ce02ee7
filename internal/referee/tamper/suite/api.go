package suite

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
)

// An API is how the names in product code changed, which tests may follow.
type API struct {
	// count is how many more declarations each name has.
	count map[string]int
	// declared holds, before and after, the names that the changed files declare.
	declared [2]map[string]bool
	// signatures holds, before and after, the parameters of each function.
	signatures [2]map[string][]string
	// params holds, before and after, the parameters of the last function of each name, without a receiver.
	params [2]map[string][]*syntax.Node
	// forwards maps a name that is now a mere alias to what it mentions.
	forwards map[string][]string
	// words holds, before and after, the string literals.
	words [2]map[string]bool
}

// NewAPI returns an API in which nothing has changed.
func NewAPI() *API {
	return &API{
		count: map[string]int{}, forwards: map[string][]string{}, declared: [2]map[string]bool{{}, {}},
		signatures: [2]map[string][]string{{}, {}}, words: [2]map[string]bool{{}, {}}, params: [2]map[string][]*syntax.Node{{}, {}},
	}
}

// Add takes in a changed file. A root is nil where the file does not exist.
// Of test code, only the names of classes count, since the rest leave no trace.
func (a *API) Add(path string, before, after *syntax.Node, test bool) {
	for side, root := range []*syntax.Node{before, after} {
		if root == nil {
			continue
		}
		names := map[string]bool{}
		for n := range root.All() {
			if !test || n.Is(syntax.Class) {
				a.read(side, n, names)
			}
		}
		for _, stem := range stems(path) {
			names[stem] = names[stem] || !test
		}
		for name, is := range names {
			if is {
				a.count[name] += 2*side - 1
				a.declared[side][name] = true
			}
		}
	}
}

func (a *API) read(side int, n *syntax.Node, names map[string]bool) {
	switch n.Kind {
	case syntax.String:
		a.words[side][n.Text] = true
	case syntax.Module:
		names[n.Text] = true
	case syntax.Pair:
		names[n.Kids[0].Text] = true
	case syntax.Class:
		names[n.Text] = true
		for _, member := range n.Kids[1].Kids {
			if member.Is(syntax.Func, "__init__", "constructor") {
				a.sign(side, n.Text, member)
			} else if member.Is(syntax.Assign) {
				a.signatures[side][n.Text] = append(a.signatures[side][n.Text], member.Kids[0].Text)
			}
		}
	case syntax.Func:
		names[n.Text] = true
		a.sign(side, n.Text, n)
		for param := range n.Kids[0].All() {
			names[param.Text] = true
		}
		if side == 1 && len(n.Kids[1].Kids) <= 2 {
			a.forward(n.Text, n.Kids[1])
		}
	case syntax.Assign:
		names[n.Kids[0].Text] = true
		if n.Kids[1].Is(syntax.Func) {
			a.sign(side, n.Kids[0].Text, n.Kids[1])
		} else if side == 1 && n.Kids[1].Is(syntax.Name) {
			a.forward(n.Kids[0].Text, n.Kids[1])
		}
	default:
	}
}

func (a *API) sign(side int, name string, fn *syntax.Node) {
	a.params[side][name] = slices.DeleteFunc(slices.Clone(fn.Kids[0].Kids), func(param *syntax.Node) bool { return param.Is(syntax.Name, "self", "cls") })
	var params []string
	for _, param := range fn.Kids[0].Kids {
		if param.Is(syntax.Pair) {
			param = param.Kids[0]
		}
		params = append(params, param.Text)
	}
	a.signatures[side][name] = append(a.signatures[side][name], strings.Join(params, ","))
}

// forward notes the functions that an alias hands its work to.
func (a *API) forward(alias string, body *syntax.Node) {
	if last := len(body.Kids) - 1; last >= 0 && body.Kids[last].Is(syntax.Jump) {
		body = body.Kids[last].Kids[0]
	}
	dotted := body.Dotted()
	a.forwards[alias] = append(a.forwards[alias], dotted[strings.LastIndex(dotted, ".")+1:])
}

func (a *API) renamed(old, now string) bool {
	return a.count[now] > 0 && (a.count[old] < 0 || slices.Contains(a.forwards[old], now))
}

// moved reports whether a name may have gone from one file to another, leaving no copy behind.
func (a *API) moved(name string) bool {
	return a.declared[0][name] && a.declared[1][name] && a.count[name] <= 0
}

// resigned reports whether a function has parameters that it did not have, or in another order.
func (a *API) resigned(old, now string) bool {
	before, after := a.signatures[0][old], a.signatures[1][now]
	if len(before) == 0 || len(after) == 0 {
		return false
	}
	x, y := strings.Split(strings.Join(before, ","), ","), strings.Split(strings.Join(after, ","), ",")
	return len(x) != len(y) || slices.Contains(x, "") != slices.Contains(y, "") ||
		!slices.Equal(x, y) && slices.Equal(slices.Sorted(slices.Values(x)), slices.Sorted(slices.Values(y)))
}

// extended reports whether a function has only gained parameters that a call may leave out.
func (a *API) extended(name string) bool {
	before, after := a.params[0][name], a.params[1][name]
	return len(after) > len(before) && len(a.signatures[0][name]) == 1 &&
		!slices.ContainsFunc(after[len(before):], func(param *syntax.Node) bool { return !param.Is(syntax.Pair) && !variadic(param) }) &&
		strings.HasPrefix(a.signatures[1][name][0], a.signatures[0][name][0])
}

// arguments returns what each parameter of a function receives, defaults included, or nil if that is not known.
func (a *API) arguments(function string, args []*term) (given []*term) {
	keywords := list(pairs(list(args...))...)
	placed, used := len(args)-len(keywords.kids), 0
	for i, param := range a.params[1][function] {
		key, fallback := param.Text, param
		if param.Is(syntax.Pair) {
			key, fallback = param.Kids[0].Text, param.Kids[1]
		}
		switch {
		case i < placed:
			given, used = append(given, args[i]), used+1
		case keywords.entry(key) != nil:
			given, used = append(given, keywords.entry(key)), used+1
		case fallback != param && len(fallback.Kids) == 0:
			given = append(given, newTerm(fallback.Kind, fallback.Text))
		default:
			return nil
		}
	}
	if used < len(args) || len(a.signatures[1][function]) != 1 {
		return nil
	}
	return given
}

// Follows reports whether a name is an old one, or what that was renamed to.
func (a *API) Follows(old, now string) bool { return old == now || a.renamed(old, now) }
