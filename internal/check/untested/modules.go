package untested

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/tree"
)

const modulesFile = "modules.yaml"

// A module is an entry of modules.yaml that says where its tests are.
type module struct {
	Name string
	// Code and Tests are patterns for [tree.Match].
	Code, Tests []string
	Line        int
}

func readModules(ctx context.Context, t *tree.Tree) ([]module, error) {
	modules, err := tree.Derive(ctx, t, modulesFile, "declaredtests", func(content []byte) (modules []module, _ error) {
		var file struct {
			Modules map[string]struct{ Code, Tests yaml.Node }
		}
		// Other tools use the name too, and what is not in this form declares nothing.
		_ = yaml.Unmarshal(content, &file)
		for name, m := range file.Modules {
			if tests := patterns(&m.Tests); len(tests) > 0 && !m.Code.IsZero() {
				modules = append(modules, module{name, patterns(&m.Code), tests, m.Tests.Line})
			}
		}
		slices.SortFunc(modules, func(a, b module) int { return strings.Compare(a.Name, b.Name) })
		return modules, nil
	})
	if tree.Unreadable(err) {
		return nil, nil
	}
	return modules, err
}

func patterns(n *yaml.Node) (list []string) {
	if n.Kind == yaml.SequenceNode {
		for _, item := range n.Content {
			list = append(list, patterns(item)...)
		}
	} else if n.Tag == "!!str" && n.Value != "" && !slices.Contains([]string{"none", "n/a"}, strings.ToLower(n.Value)) {
		list = []string{strings.TrimPrefix(n.Value, "/")}
	}
	return list
}

func reportModules(ctx context.Context, pass *check.Pass) error {
	if !asked(pass, modulesFile) {
		return nil
	}
	t := pass.Tree
	modules, err := readModules(ctx, t)
	for _, m := range modules {
		missing := slices.DeleteFunc(slices.Clone(m.Tests), func(pattern string) bool {
			name := path.Clean(pattern)
			return t.IsDir(name) || t.Has(name) || t.Opaque(name) || strings.HasPrefix(name, "../") ||
				slices.ContainsFunc(t.Files(), func(f tree.File) bool { return tree.Match([]string{pattern}, f.Path) })
		})
		if len(missing) > 0 {
			pass.Report(check.Finding{Path: modulesFile, Line: m.Line, Key: m.Name, Message: fmt.Sprintf(
				"the module %s declares tests in %s, and there is nothing there", m.Name, strings.Join(missing, " and "))})
		}
	}
	return err
}
