// Package outline tells the rules about code what a source file holds: how much
// code, which definitions, and which of its functions are unfinished.
package outline

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// An Outline is what parsing a file shows.
type Outline struct {
	Definitions []Definition
	// Lines counts the lines of code, less those of tests that share the file.
	Lines int
	// Unparsed is the reason that the outline is empty, if it is.
	Unparsed string
}

// A Definition is a function, type, constant or variable.
type Definition struct {
	// Name includes the class or receiver, as in "Store.Get".
	Name string
	Line int
	// Lines counts a function's lines of code, and is 0 for anything else.
	Lines int
	Test  bool
	Gap   Gap
}

// Bare returns the name without its class or receiver.
func (d Definition) Bare() string { return d.Name[strings.LastIndex(d.Name, ".")+1:] }

// Read returns a file's outline. If there is none, the error is a [tree.UnreadableError].
func Read(ctx context.Context, t *tree.Tree, name string) (Outline, error) {
	if _, err := Scan(ctx, t, name); err != nil {
		return Outline{}, err
	}
	o, err := tree.Derive(ctx, t, name, "outline "+path.Ext(name), func(content []byte) (Outline, error) {
		src, err := parse(name, content)
		if errors.Is(err, syntax.ErrSyntax) {
			return Outline{Unparsed: err.Error()}, nil
		} else if err != nil {
			return Outline{}, err // true of this build and not of the file, so it is not kept
		}
		return src.outline(), nil
	})
	if o.Unparsed != "" {
		err = &tree.UnreadableError{Path: name, Reason: errors.New(o.Unparsed)}
	}
	return o, err
}

// A Source is a parsed file, for the judging of repairs.
type Source struct {
	Path        string
	Content     []byte
	Definitions []syntax.Definition

	comments []*syntax.Node
	lines    []line
}

// Open parses a file anew. If that fails, the error is a [tree.UnreadableError].
func Open(ctx context.Context, t *tree.Tree, name string) (*Source, error) {
	if _, err := Scan(ctx, t, name); err != nil {
		return nil, err
	}
	content, err := t.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	return parse(name, content)
}

func parse(name string, content []byte) (*Source, error) {
	definitions, comments, err := syntax.Definitions(name, content)
	if err != nil {
		return nil, &tree.UnreadableError{Path: name, Reason: err}
	}
	return &Source{name, content, definitions, comments, split(name, content)}, nil
}

func (s *Source) outline() (o Outline) {
	product := slices.Clone(s.lines)
	for _, def := range s.Definitions {
		d := Definition{Name: fullName(def), Line: def.Line, Test: IsTest(def)}
		if d.Test {
			clear(product[def.Line-1 : def.End])
		} else if def.Lower != nil {
			d.Lines, d.Gap = measure(s.lines[def.Line-1:def.End]).Lines, s.gap(def)
		}
		o.Definitions = append(o.Definitions, d)
	}
	o.Lines = measure(product).Lines
	return o
}

func fullName(def syntax.Definition) string { return strings.TrimPrefix(def.Owner+"."+def.Name, ".") }

var testMark = lazy.New(`^#!?\[(?:(?:\w+::)*\w*(?:test|bench)\b|cfg\((?:(?:all|any)\()?test\b)`)

// IsTest reports whether a definition is a test, or serves tests, in a file of other code.
func IsTest(def syntax.Definition) bool { return slices.ContainsFunc(def.Marks, testMark.MatchString) }

// IsProduct reports whether a path is source code that is meant to work: not a
// test or its support, a declaration file, an example or a template.
func IsProduct(name string) bool {
	if syntax.DialectOf(name) == "" || tree.IsTest(name) || strings.HasSuffix(name, ".pyi") || strings.Contains(name, ".d.") {
		return false
	}
	dir, base := path.Split(strings.ToLower(name))
	// Below this, folders spell a Java package, which is often com.example.
	dir, _, _ = strings.Cut(dir, "src/main/")
	for part := range strings.SplitSeq(dir, "/") {
		switch stem, _, _ := strings.Cut(strings.TrimLeft(part, "_."), "-"); strings.TrimSuffix(stem, "s") {
		case "example", "sample", "demo", "doc", "exercise", "tutorial", "starter", "skeleton", "bench", "benche", "benchmark", "e2e", "stub":
			return false
		case "template":
			if part != "template" { // alone, it is as often a package that renders them
				return false
			}
		}
	}
	return !supportsTests(dir + base)
}

var support = lazy.New(`(?:^|[/_.-])(?:test(?:ing|s|utils?|helpers?|support|lib|kit|env)?|(?:mock|fake|dummy)\w*|stubs|stories)[/_.-]` +
	`|(?:mock|fake)s?[/.]|test/`)

func supportsTests(name string) bool {
	// Looking for the words first spares most paths the regular expression.
	words := []string{"test", "mock", "fake", "dummy", "stubs", "stories"}
	hinted := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	return hinted && support.MatchString(name)
}

// Changed lists the source files that differ between two trees, in order.
func Changed(base, head *tree.Tree) []string {
	var names []string
	for _, f := range slices.Concat(base.Files(), head.Files()) {
		old, _ := base.Lookup(f.Path)
		now, _ := head.Lookup(f.Path)
		if (old != now || now.Object == "") && f.Regular() && syntax.DialectOf(f.Path) != "" {
			names = append(names, f.Path)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
