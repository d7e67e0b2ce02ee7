// Package chain reads the optional conventions that tie documents to code: doc
// chains, SYNC files, modules.yaml, and markers in comments.
package chain

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Kinds lists the documents that a complete chain has, in reading order.
func Kinds() []string {
	return []string{"OBJECTIVES", "BEHAVIORS", "PATTERNS", "ALGORITHM", "VALIDATION", "IMPLEMENTATION", "HEALTH", "SYNC"}
}

// Kind returns the kind of a document named KIND.md or KIND_Name.md, and "" for any other file or a template.
func Kind(name string) string {
	stem, ok := strings.CutSuffix(path.Base(name), ".md")
	kind, _, _ := strings.Cut(stem, "_")
	if !ok || kind != "VOCABULARY" && !slices.Contains(Kinds(), kind) ||
		strings.HasSuffix(stem, "_TEMPLATE") || strings.Contains(strings.ToLower(stem), "_archive") || tree.IsFixture(name) {
		return ""
	}
	return kind
}

// A Chain holds the documents of one directory, by kind.
type Chain map[string]string

// Head returns the document on which findings about the whole chain are reported.
func (c Chain) Head() string {
	for _, kind := range slices.Backward(Kinds()) {
		if c[kind] != "" {
			return c[kind]
		}
	}
	return ""
}

// All returns the chains among some files, by directory. It takes three kinds
// to make one, since any repository may have a lone IMPLEMENTATION.md.
func All(files []tree.File) map[string]Chain {
	const fewest = 3
	chains := map[string]Chain{}
	for _, f := range files {
		if kind, dir := Kind(f.Path), path.Dir(f.Path); kind != "" {
			if chains[dir] == nil {
				chains[dir] = Chain{}
			}
			chains[dir][kind] = f.Path
		}
	}
	for dir, c := range chains {
		if len(c) < fewest {
			delete(chains, dir)
		}
	}
	return chains
}

// IsSource reports whether a path is a program's source, and not a test or a setting.
func IsSource(name string) bool {
	return syntax.Known(name) && !slices.Contains([]string{"", ".yml", ".yaml", ".toml", ".mk", ".gradle"}, path.Ext(name)) &&
		!strings.Contains("/"+name, "/.") && !tree.IsTest(name)
}
