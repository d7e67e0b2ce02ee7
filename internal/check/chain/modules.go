package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/repo/tree"
)

// Manifest is the file that maps code to its documents.
const Manifest = "modules.yaml"

// A Module is an entry of the [Manifest].
type Module struct {
	Name string
	// Code and Tests hold patterns for [tree.Match], and Docs is a directory or a file.
	Code, Tests []string
	Docs        string
	// Line is where the code is given, and TestsLine where the tests are.
	Line, TestsLine int
}

// Modules reads the [Manifest]. A file of that name in which no module has code
// belongs to some other tool, and gives none.
func Modules(ctx context.Context, t *tree.Tree) ([]Module, error) {
	if !t.Has(Manifest) {
		return nil, nil
	}
	modules, err := tree.Derive(ctx, t, Manifest, "modules", func(src []byte) ([]Module, error) {
		var file struct {
			Modules map[string]struct{ Code, Docs, Tests yaml.Node }
		}
		// A value of another shape spoils only its own entry.
		if err := yaml.Unmarshal(src, &file); err != nil && !errors.As(err, new(*yaml.TypeError)) {
			return nil, &tree.UnreadableError{Path: Manifest, Reason: fmt.Errorf("it is not valid: %w", err)}
		}
		var modules []Module
		for name, entry := range file.Modules {
			m := Module{Name: name, Code: patterns(&entry.Code), Line: entry.Code.Line, TestsLine: entry.Tests.Line}
			if entry.Tests.Kind != yaml.MappingNode {
				m.Tests = slices.DeleteFunc(patterns(&entry.Tests), func(p string) bool {
					return strings.EqualFold(p, "none") || strings.EqualFold(p, "n/a")
				})
			}
			if entry.Docs.ShortTag() == "!!str" && entry.Docs.Value != "" {
				m.Docs = path.Clean(entry.Docs.Value)
			}
			if len(m.Code) > 0 {
				modules = append(modules, m)
			}
		}
		slices.SortFunc(modules, func(a, b Module) int { return strings.Compare(a.Name, b.Name) })
		return modules, nil
	})
	return modules, err
}

// patterns returns the string that a node is, or those that it holds, as paths from the root.
func patterns(n *yaml.Node) (list []string) {
	for _, item := range append(n.Content, n) {
		if item = cmp.Or(item.Alias, item); item.ShortTag() == "!!str" && item.Value != "" {
			list = append(list, strings.TrimPrefix(item.Value, "/"))
		}
	}
	return list
}

// Covered returns patterns for what the documents of a directory describe: the
// code that the manifest or a marker ties to them or, failing that, the code of
// the same name. At the top of the documents that is everything.
func Covered(ctx context.Context, t *tree.Tree, dir string) ([]string, error) {
	if slices.Contains([]string{".", "doc", "docs", ".mind", ".mind/state"}, dir) {
		return []string{"."}, nil
	}
	modules, err := Modules(ctx, t)
	if err != nil && !tree.Unreadable(err) {
		return nil, err
	}
	var tied, namesakes []string
	for _, m := range modules {
		if m.Docs == dir {
			tied = append(tied, m.Code...)
		}
	}
	for _, f := range t.Files() {
		source := IsSource(f.Path)
		if !source && (path.Dir(f.Path) != dir || !tree.IsProse(f.Path)) {
			continue
		}
		markers, err := Markers(ctx, t, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		for _, m := range markers {
			if !source {
				tied = append(tied, m.Dest)
			} else if path.Dir(m.Dest) == dir || path.Clean(m.Dest) == dir {
				tied = append(tied, f.Path)
			}
		}
		if source && strings.Contains("/"+strings.TrimSuffix(f.Path, path.Ext(f.Path))+"/", "/"+path.Base(dir)+"/") {
			namesakes = append(namesakes, f.Path)
		}
	}
	if len(tied) == 0 {
		return namesakes, nil
	}
	return tied, nil
}
