package setup

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
)

// sourceFiles lists the product's source files, first those that tests are
// likeliest to load: those that a test is named for, entry points, and those near the root.
func sourceFiles(ctx context.Context, head *tree.Tree, toolchains toolchain.Set) ([]string, error) {
	files, err := head.Authored(ctx)
	if err != nil {
		return nil, err
	}
	tested := map[string]bool{}
	var sources []string
	for _, f := range files {
		_, known := toolchains.Of(f.Path)
		switch {
		case !known && !slices.Contains(otherSources, path.Ext(f.Path)):
		case tree.IsTest(f.Path):
			tested[subject(f.Path)] = true
		case toolchain.Incidental(f.Path), tree.Match(notProduct, f.Path):
		case toolchains.IsManifest(f.Path), toolchains.IsRunnerSettings(f.Path):
		default:
			sources = append(sources, f.Path)
		}
	}
	rank := func(name string) (rank int) {
		if !tested[subject(name)] {
			rank++
		}
		if !slices.Contains([]string{"__init__", "lib", "index"}, subject(name)) {
			rank++
		}
		return rank
	}
	slices.SortStableFunc(sources, func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")))
	})
	return sources, nil
}

// notProduct matches the files that build or configure a product.
var notProduct = []string{
	"**/{scripts,tools}", "**/.*", "**/*.config.*", "**/*.d.{,c,m}ts", "**/build.*", "**/{package,module}-info.java",
}

// otherSources are the extensions of languages that have no toolchain.
var otherSources = []string{
	".c", ".cc", ".cpp", ".cs", ".dart", ".ex", ".lua", ".php", ".pl", ".pm", ".rb", ".scala", ".sh", ".swift", ".zig",
}

// subject returns the name of a file, in lower case and without the marks of a test.
func subject(name string) string {
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(name)), ".")
	if stem != "__init__" {
		stem = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(stem, "test"), "test"), "_-")
	}
	return stem
}
