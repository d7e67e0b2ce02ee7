package testdiff

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A group is a class, a module or a describe block, or the file itself.
type group struct {
	parent *group
	// key is its title after those of the groups around it.
	key string
	// header is all of it that bears on its items, but for its title.
	header *syntax.Node
	// hooks are those of its items that run, or take effect, without being called.
	hooks    []*Item
	hasTests bool
}

// An outline is one version of a file of tests.
type outline struct {
	path    string
	dialect syntax.Dialect
	items   []*Item
	groups  map[string]*group
	// bound holds the declarations by name, and mentioned every name in the file.
	bound     map[string][]*Item
	mentioned map[string]bool
	// free holds the names that some item uses and does not bind for itself.
	free map[string]bool
	// tables holds the names of the lists that the file loops over.
	tables map[string]bool
}

// Items returns the tests of a parsed file and what stands beside them, with every group opened.
func Items(name string, file *syntax.File) []*Item { return outlineOf(name, file).items }

var buildTag = lazy.New(`^//\s*(?:go:build|\+build)\b|@(?:jest|vitest)-environment`)

func outlineOf(name string, file *syntax.File) *outline {
	top := &group{header: &syntax.Node{Attrs: slices.Clone(file.Root.Attrs)}}
	for _, comment := range file.Comments {
		if buildTag.MatchString(comment.Text) {
			top.header.Attrs = append(top.header.Attrs, comment)
		}
	}
	o := &outline{
		path: name, dialect: syntax.DialectOf(name), groups: map[string]*group{"": top},
		bound: map[string][]*Item{}, mentioned: map[string]bool{}, free: map[string]bool{}, tables: map[string]bool{},
	}
	o.open(file.Root, top)
	for n := range file.Root.All() {
		o.mentioned[n.Text] = true
		for _, rows := range rowsOf(n) {
			for part := range rows.All() {
				o.tables[part.Text] = o.tables[part.Text] || part.Is(syntax.Name) || part.Is(syntax.Member)
			}
		}
	}
	return o
}

var (
	grouping = lazy.New(`^[xf]?(?:describe|context|suite)(?:\.|$)|^test\.describe`)
	hookName = lazy.New(`(?i)^(?:init|TestMain|_|set_?up.*|tear_?down.*|async(?:setUp|tearDown)|pytest_?\w*|load_tests|` +
		`collect_ignore\w*|__\w+__|run|assert\w*|fail)$`)
	hookCall = lazy.New(`(?i)^(?:\w+\.)?(?:before|after|setup|teardown|suiteSetup)(?:Each|All|Class)?$|^(?:Class)?Rule$|` +
		`^RegisterExtension$`)
	goTest    = lazy.New(`^(?:Test|Benchmark|Fuzz|Example)(?:[^a-z]|$)`)
	testsMark = lazy.New(`(?:^|\.)(?:\w*Test|TestFactory|TestTemplate|\w*test|test_case|quickcheck)$`)
)

// open adds the items of a block to a group.
func (o *outline) open(block *syntax.Node, g *group) {
	for _, n := range block.Kids {
		title, body := callback(n)
		switch {
		case n.Is(syntax.Block):
			for _, kid := range n.Kids {
				kid.Attrs = slices.Concat(n.Attrs, kid.Attrs)
			}
			o.open(n, g)
		case n.Is(syntax.String): // a docstring, or "use strict"
		case n.Is(syntax.Class) && (o.dialect != syntax.Go || isMethod(n)):
			o.enter(g, n.Text, &syntax.Node{Line: n.Line, Attrs: n.Attrs, Kids: n.Kids[:1]}, n.Kids[1])
		case n.Is(syntax.Module) && len(n.Kids) > 0:
			o.enter(g, n.Text, &syntax.Node{Line: n.Line, Attrs: slices.Concat(n.Attrs, n.Kids[0].Attrs)}, n.Kids[0])
		case body != nil && grouping.MatchString(n.Dotted()):
			options := slices.Concat(n.Kids[:1], n.Kids[2:len(n.Kids)-1])
			o.enter(g, title, &syntax.Node{Line: n.Line, Kids: options}, body.Kids[1])
		case body != nil && !hookCall.MatchString(n.Dotted()) && !isMock(n):
			o.add(&Item{Node: n, Name: title, IsTest: true}, g)
		case n.Is(syntax.Assign) && required(n) != nil:
			o.open(required(n), g)
		default:
			o.add(o.declared(n), g)
		}
	}
}

func isMethod(class *syntax.Node) bool {
	return len(class.Kids[1].Kids) == 1 && class.Kids[1].Kids[0].Is(syntax.Func)
}

// callback returns the title and the function of a call that has the shape of a test in any JavaScript framework.
func callback(n *syntax.Node) (title string, fn *syntax.Node) {
	if !n.Is(syntax.Call) || len(n.Kids) < 3 {
		return "", nil
	}
	at := slices.IndexFunc(n.Kids[2:], func(arg *syntax.Node) bool { return arg.Is(syntax.Func) })
	if at < 0 {
		return "", nil
	}
	for part := range n.Kids[1].All() {
		if part.Is(syntax.String) || part.Is(syntax.Name) {
			title += part.Text
		}
	}
	return title, n.Kids[2+at]
}

// required returns the imports that an assignment from require stands for, or nil.
func required(assign *syntax.Node) *syntax.Node {
	target, value := assign.Kids[0], assign.Kids[1]
	if !value.Is(syntax.Call) || len(value.Kids) != 2 || !value.Kids[0].Is(syntax.Name, "require") {
		return nil
	}
	imports := &syntax.Node{}
	bind := func(name string, parts ...*syntax.Node) {
		imports.Kids = append(imports.Kids, &syntax.Node{Kind: syntax.Import, Text: name, Line: assign.Line, Kids: parts})
	}
	if target.Is(syntax.Name) {
		bind(target.Text, value.Kids[1])
		return imports
	}
	for _, pair := range target.Kids {
		if !pair.Is(syntax.Pair) {
			return nil
		}
		bind(pair.Kids[1].Text, value.Kids[1], pair.Kids[0])
	}
	return imports
}

func (o *outline) enter(parent *group, title string, header, body *syntax.Node) {
	key := parent.key + " > " + title
	g := o.groups[key]
	// Go's methods, and groups that share a title, are one group. What their headers say adds up.
	switch {
	case g == nil:
		g = &group{parent: parent, key: key, header: header}
		o.groups[key] = g
	case o.dialect == syntax.Python:
		// A second class of one name puts an end to the first.
		o.add(&Item{Node: &syntax.Node{Kind: syntax.Other, Text: title, Line: header.Line}}, parent)
		o.enter(parent, title+"'", header, body)
		return
	case o.dialect != syntax.Go && hashOf(header) != hashOf(g.header):
		o.enter(parent, title+"'", header, body)
		return
	}
	o.open(body, g)
}

// declared returns the item that a declaration or statement is.
func (o *outline) declared(n *syntax.Node) *Item {
	item := &Item{Node: n}
	switch {
	case n.Is(syntax.Import):
		item.Node = o.resolved(n)
		if n.Text != "*" && n.Text != "_" {
			item.Name = n.Text
		}
	case n.Is(syntax.Func):
		item.Name, item.IsTest = n.Text, o.isTest(n)
	case n.Is(syntax.Class), n.Is(syntax.Module):
		item.Name = n.Text
	case n.Is(syntax.Assign, "=", ":=") && n.Kids[0].Is(syntax.Name):
		item.Name = n.Kids[0].Text
	case n.Is(syntax.Other, "macro_definition macro_rules!"):
		item.Name = n.Kids[0].Text
	case n.Is(syntax.Call, "!"):
		// A macro beside tests makes one, and is given its name first.
		item.IsTest = true
		for part := range (&syntax.Node{Kids: n.Kids[1:]}).All() {
			if part.Is(syntax.Name) && item.Name == "" {
				item.Name = part.Text
			}
		}
	}
	return item
}

// resolved returns an import with a relative path made one from the root, which a moved file keeps.
func (o *outline) resolved(n *syntax.Node) *syntax.Node {
	module := strings.TrimPrefix(n.Kids[0].Text, "node:")
	if o.dialect == syntax.JavaScript && strings.HasPrefix(module, ".") {
		module = path.Join(path.Dir(o.path), module)
		module = strings.TrimSuffix(strings.TrimSuffix(module, path.Ext(module)), "/index")
	}
	from := &syntax.Node{Kind: syntax.String, Text: module}
	return &syntax.Node{Kind: n.Kind, Text: n.Text, Line: n.Line, Attrs: n.Attrs, Kids: append([]*syntax.Node{from}, n.Kids[1:]...)}
}

func (o *outline) isTest(fn *syntax.Node) bool {
	marked := slices.ContainsFunc(fn.Attrs, func(attr *syntax.Node) bool { return testsMark.MatchString(attr.Dotted()) })
	switch o.dialect {
	case syntax.Go:
		return goTest.MatchString(fn.Text) && fn.Text != "TestMain"
	case syntax.Python:
		return strings.HasPrefix(fn.Text, "test")
	case syntax.Java:
		return marked || strings.HasPrefix(fn.Text, "test") || fn.Text == "main"
	default:
		return marked
	}
}

func (o *outline) add(item *Item, g *group) {
	item.file, item.group = o, g
	o.items = append(o.items, item)
	if item.Name != "" && !item.IsTest {
		o.bound[item.Name] = append(o.bound[item.Name], item)
	}
	o.noteFree(item)
	if item.IsHook() {
		g.hooks = append(g.hooks, item)
	}
	if item.IsTest || item.makesTests() {
		for ; g != nil; g = g.parent {
			g.hasTests = true
		}
	}
}

// noteFree records the names that an item uses and does not bind for itself.
func (o *outline) noteFree(item *Item) {
	own := map[string]bool{}
	if item.IsTest && item.Is(syntax.Func) {
		o.free[item.Name] = true // its runner looks for it
	}
	for n := range item.All() {
		// The parameters of a Python function at the top name fixtures, which it does not bind.
		takesFixtures := o.dialect == syntax.Python && n == item.Node
		binds := n.Is(syntax.Assign) && n != item.Node || n.Is(syntax.Loop) || n.Is(syntax.Func) && !takesFixtures
		if !binds || n.Kids[0].Is(syntax.Member) || n.Kids[0].Is(syntax.Index) {
			continue
		}
		for target := range n.Kids[0].All() {
			own[target.Text] = true
		}
	}
	for n := range item.All() {
		ofSelf := n.Is(syntax.Member) && n.Kids[0].Is(syntax.Name, "self")
		if n.Is(syntax.Name) && !own[n.Text] || ofSelf {
			o.free[n.Text] = true
		}
	}
}
