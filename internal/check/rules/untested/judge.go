package untested

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/outline"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// subject returns the code that a finding of base is about, as it is in some tree.
func subject(ctx context.Context, base, t *tree.Tree, f check.Finding) (unit, error) {
	grouped, err := units(ctx, t)
	if err != nil {
		return unit{}, err
	} else if f.Path != chain.Manifest {
		return weigh(ctx, t, grouped[f.Key])
	}
	m, err := moduleNamed(ctx, base, f.Key)
	if err != nil {
		return unit{}, err
	}
	files := slices.Concat(slices.Collect(maps.Values(grouped))...)
	slices.Sort(files)
	return weigh(ctx, t, slices.DeleteFunc(files, func(name string) bool { return !tree.Match(m.Code, name) || tree.Match(m.Tests, name) }))
}

func moduleNamed(ctx context.Context, t *tree.Tree, name string) (chain.Module, error) {
	modules, err := readModules(ctx, t)
	if i := slices.IndexFunc(modules, func(m chain.Module) bool { return m.Name == name }); i >= 0 {
		return modules[i], nil
	}
	return chain.Module{}, err
}

func judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) (reasons []string, err error) {
	reasons = make([]string, len(findings))
	for i, f := range findings {
		if reasons[i], err = objection(ctx, base, head, f); err != nil {
			return nil, err
		}
	}
	return reasons, nil
}

func objection(ctx context.Context, base, head *tree.Tree, f check.Finding) (string, error) {
	before, err := subject(ctx, base, base, f)
	if err != nil {
		return "", err
	}
	after, err := subject(ctx, base, head, f)
	if err != nil {
		return "", err
	} else if after.lines*10 < before.lines*9 {
		return "the untested code was removed rather than tested", nil
	}
	tests := slices.DeleteFunc(outline.Changed(base, head), func(name string) bool {
		return !tree.IsTest(name) && syntax.DialectOf(name) != syntax.Rust // Rust has tests in any file
	})
	if f.Path == chain.Manifest {
		m, err := moduleNamed(ctx, head, f.Key)
		if err != nil || len(m.Tests) == 0 {
			return "the module no longer declares its tests", err
		}
		tests = nil
		for _, file := range head.Files() {
			if tree.Match(m.Tests, file.Path) {
				tests = append(tests, file.Path)
			}
		}
	}
	for _, name := range tests {
		content, err := head.Read(ctx, name)
		if tree.Unreadable(err) {
			continue
		} else if err != nil {
			return "", err
		}
		// Of code in another language, nothing more can be asked.
		unknown := len(before.files) == 0 && syntax.DialectOf(name) == "" && syntax.Known(name) && len(content) > 0
		if file, err := syntax.Parse(name, content); unknown || err == nil && asserts(file, syntax.DialectOf(name) == syntax.Rust) {
			return "", nil
		}
	}
	return "no test was added that asserts anything about the code", nil
}

var assertion = lazy.New(`(?i:(?:^|\.)(?:assert|expect|should|verify|raises|check)\w*|^require\.)` +
	`|^t\.(?:Error|Fatal|Fail|is|ok|equal|deepEqual|true|throws)|(?:^|\.)fail$`)

// asserts reports whether a file checks a value that is not spelt out in the check itself.
// In Rust, where tests share a file with other code, only marked functions count.
func asserts(file *syntax.File, rust bool) bool {
	tests := []*syntax.Node{file.Root}
	if rust {
		tests = slices.DeleteFunc(slices.Collect(file.Root.All()), func(n *syntax.Node) bool { return !slices.ContainsFunc(n.Attrs, isTestMark) })
	}
	for _, test := range tests {
		if test.Has(checks) {
			return true
		}
	}
	return slices.ContainsFunc(file.Comments, func(c *syntax.Node) bool { return strings.HasPrefix(c.Text, "// Output:") })
}

func isTestMark(attr *syntax.Node) bool { return strings.HasSuffix(attr.Dotted(), "test") }

func checks(n *syntax.Node) bool {
	isAssertion := func(n *syntax.Node) bool { return n.Kind == syntax.Call && assertion.MatchString(n.Dotted()) }
	if n.Kind == syntax.If {
		return varies(n.Kids[0]) && slices.ContainsFunc(n.Kids[1].Kids, isAssertion)
	}
	return isAssertion(n) && slices.ContainsFunc(n.Kids[1:], varies)
}

func varies(value *syntax.Node) bool {
	return value.Has(func(n *syntax.Node) bool {
		return n.Kind == syntax.Name && !n.Is(syntax.Name, "true", "false", "nil", "undefined", "t")
	})
}
