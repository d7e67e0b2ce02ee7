package suite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A trial is one test being traced, with its hooks, fixtures and parameters.
type trial struct {
	*tracer
	file     *source
	group    *group
	self     *term
	fixtures map[string]*term
}

var fixtureMark = lazy.New(`(?:^|\.)fixture$`)

// prepare traces what runs before a test of the group, outermost first.
func (x *trial) prepare(g *group) {
	if g.parent != nil {
		x.prepare(g.parent)
	} else {
		for _, used := range x.file.uses {
			if used != x.file {
				x.borrow(used)
			}
		}
	}
	x.steps = append(x.steps, slices.DeleteFunc(slices.Clone(g.steps), func(s step) bool { return s.role == check })...)
	x.halts = slices.Concat(x.halts, g.guards)
	x.hooks(g)
}

// borrow takes in what another test file does to this one by being loaded.
func (x *trial) borrow(used *source) {
	x.steps = append(x.steps, slices.DeleteFunc(slices.Clone(used.top.steps), func(s step) bool { return s.role != patch })...)
	x.halts = append(x.halts, used.top.halts...)
	if used.dialect == syntax.Go || strings.HasSuffix(used.path, "conftest.py") {
		x.hooks(used.top)
	}
}

func (x *trial) hooks(g *group) {
	for _, hook := range g.hooks {
		x.perform(hook.node, x.invoke(hook, nil, handle))
	}
	for _, key := range g.functions() {
		fn := g.scope.vars[key].fn
		switch {
		case key == "TestMain":
			tests := op("tests")
			if x.invoke(fn, []*term{tests}, nil); tests.fields == nil {
				x.halts = append(x.halts, uncollected(Place{fn.scope.file.path, fn.node.Line}, "TestMain does not run the tests"))
			}
		case x.fixtureOption(fn, "autouse") != nil:
			x.fixture(key)
		case hookName.MatchString(key) && !marked(fn.node, fixtureMark) && (x.file.dialect == syntax.Python || g.class != nil), marked(fn.node, hookMark):
			x.invoke(fn, nil, x.supply(fn))
		}
	}
}

func (x *trial) fixtureOption(fn *closure, option string) *term {
	defer x.enter(fn.scope)()
	for _, attr := range fn.node.Attrs {
		if attr.Is(syntax.Call) && fixtureMark.MatchString(attr.Dotted()) {
			return x.eval(attr).entry(option)
		}
	}
	return nil
}

// supply finds the arguments that a framework passes to a test, hook or fixture.
func (x *trial) supply(fn *closure) func(int, *syntax.Node) *term {
	return func(i int, param *syntax.Node) *term {
		switch {
		case i == 0 && fn.scope.file.isMethod[fn.node]:
			return x.self
		case x.file.dialect == syntax.Python:
			return x.fixture(param.Text)
		case x.file.dialect == syntax.JavaScript:
			return handle(i, param)
		}
		return x.unknown("test")(i, param)
	}
}

// fixture returns the value of a pytest fixture, tracing it on first use.
func (x *trial) fixture(key string) *term {
	if known := x.fixtures[key]; known != nil {
		return known
	}
	x.fixtures[key] = name(key)
	var scopes []*scope
	for g := x.group; g != nil; g = g.parent {
		scopes = append(scopes, g.scope)
	}
	for _, used := range x.file.uses {
		scopes = append(scopes, used.scope)
	}
	for _, s := range scopes {
		if t := s.find(key); t != nil && t.vars[key].fn != nil && marked(t.vars[key].fn.node, fixtureMark) {
			fn := t.vars[key].fn
			defer func(outer bool) { x.setup = outer }(x.setup)
			x.setup = true
			x.require(fn.node, x.fixtureOption(fn, "params"))
			x.fixtures[key] = x.invoke(fn, nil, x.supply(fn))
			break
		}
	}
	return x.fixtures[key]
}

// require notes each row of a table that a framework feeds to the test.
func (x *trial) require(n *syntax.Node, table *term) {
	if table != nil {
		x.each(n, table, func(_, row *term) { x.emit(n, check, op("row", row)) })
	}
}

// rows traces a test once for each combination of its parameters.
func (x *trial) rows(d declared) {
	// pytest passes rows by name, and JUnit by position.
	var tables, given []*term
	attrs := d.fn.node.Attrs
	if x.group.class != nil {
		attrs = slices.Concat(x.group.node.Attrs, attrs)
	}
	for _, attr := range attrs {
		switch mark := x.eval(attr); {
		case mark.last() == "parametrize" && len(mark.kids) > 2:
			tables = append(tables, mark)
		case mark.last() == "should_panic", mark.last() == "Test" && mark.entry("expected") != nil:
			raises := op("raises")
			if len(mark.kids) > 1 {
				raises = op("raises", cmp.Or(mark.entry("expected"), mark.kids[1]))
			}
			x.emit(attr, check, raises)
		case mark.last() == "usefixtures":
			for _, key := range mark.kids[1:] {
				x.fixture(key.text)
			}
		case mark.last() == "MethodSource" && len(mark.kids) == 2 && x.lookup(mark.kids[1].text).fn != nil:
			given = append(given, x.invoke(x.lookup(mark.kids[1].text).fn, nil, nil))
		case strings.HasSuffix(mark.last(), "Source") && len(mark.kids) > 1:
			given = append(given, sourceRows(mark)...)
		case mark.is(syntax.Call) && (mark.last() == "case" || mark.last() == "test_case"):
			x.emit(attr, check, op("row", mark.kids[1:]...))
		}
	}
	if len(given) == 0 {
		x.combine(d, tables, d.args)
	}
	for _, table := range given {
		x.each(d.fn.node, table, func(_, row *term) {
			if !row.is(syntax.List) {
				row = list(row)
			}
			x.combine(d, tables, row.kids)
		})
	}
}

// sourceRows returns the tables of JUnit's ValueSource, CsvSource and their like.
func sourceRows(mark *term) (tables []*term) {
	for _, arg := range mark.kids[1:] {
		table := unkeyed(arg)
		if table.is(syntax.String) {
			lines := list()
			for line := range strings.Lines(strings.TrimSpace(table.text)) {
				lines.kids = append(lines.kids, str(line))
			}
			table = lines
		}
		if mark.last() == "CsvSource" && table.is(syntax.List) {
			rows := list()
			for _, line := range table.kids {
				rows.kids = append(rows.kids, cells(line))
			}
			table = rows
		}
		tables = append(tables, table)
	}
	return tables
}

var cell = lazy.New(`(?:'[^']*'|[^,])+`)

func cells(line *term) *term {
	if !line.is(syntax.String) {
		return line
	}
	var values []*term
	for _, text := range cell.FindAllString(line.text, -1) {
		text = strings.TrimSpace(text)
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			values = append(values, num(f))
		} else if text == "true" || text == "false" {
			values = append(values, name(text))
		} else {
			values = append(values, str(strings.Trim(text, "'")))
		}
	}
	row := list(values...)
	row.at = line.at
	return row
}

func (x *trial) combine(d declared, tables, args []*term) {
	if len(tables) == 0 {
		x.perform(d.fn.node, x.invoke(d.fn, args, x.supply(d.fn)))
		x.output(d)
		return
	}
	columns := tables[0].kids[1].kids
	for column := range strings.FieldsFuncSeq(tables[0].kids[1].text, func(c rune) bool { return c == ',' || c == ' ' }) {
		columns = append(slices.Clip(columns), str(column))
	}
	x.each(d.fn.node, tables[0].kids[2], func(_, row *term) {
		defer func(halts []guard) { x.halts = halts }(x.halts)
		if row.is(syntax.Call) && row.last() == "param" {
			if marks := row.entry("marks"); marks != nil {
				x.halts = slices.Concat(x.halts, markGuards(x.row, marks))
			}
			row = list(row.kids[1:]...).pinned()
		} else if len(columns) == 1 && !tables[0].kids[1].is(syntax.List) {
			row = list(row).pinned()
		}
		given := slices.Clone(args)
		for i, column := range columns {
			given = append(given, newTerm(syntax.Pair, "", column, x.index(row, num(float64(i)))))
		}
		x.combine(d, tables[1:], given)
	})
}

var outputComment = lazy.New(`(?i)^(?://|/\*)\s*(?:unordered )?output:`)

// output demands what the comment that ends a Go example says it prints.
func (x *trial) output(d declared) {
	if x.file.dialect != syntax.Go || !strings.HasPrefix(d.name, "Example") {
		return
	}
	next := slices.IndexFunc(x.file.Root.Kids, func(n *syntax.Node) bool { return n.Line > d.Line })
	var words []string
	last := 0
	for _, c := range x.file.Comments {
		within := c.Line > d.Line && (next < 0 || c.Line < x.file.Root.Kids[next].Line)
		if within && (outputComment.MatchString(c.Text) || c.Line == last+1 && last > 0) {
			words, last = append(words, strings.Fields(c.Text[2:])...), c.Line
		}
	}
	if last > 0 {
		x.emit(&syntax.Node{Line: last}, check, op("prints", str(strings.Join(words, " "))))
	}
}
