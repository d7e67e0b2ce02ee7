package site

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A config is a file that may configure a site.
type config struct {
	path    string
	content []byte
	tree    *tree.Tree
	// read returns another file of the tree, or nil if there is none that can be read.
	read func(name string) []byte
}

func (c config) has(text string) bool { return strings.Contains(string(c.content), text) }

// under lists the paths of the files below a directory.
func (c config) under(dir string) []string {
	var files []string
	for _, f := range c.tree.Under(dir) {
		files = append(files, f.Path)
	}
	return files
}

// settings returns the strings that a JavaScript configuration gives a key.
// It cannot be run, so sure is false if any value is not a literal.
func (c config) settings(key string) (values []string, sure bool) {
	sure = true
	setting := lazy.New(`(?m)(?:^|[{,])\s*` + key + `\s*(?:,|:\s*(?:['"]([^'"]*)['"]\s*(?:[,}/]|$))?)`)
	for _, m := range setting.FindAllSubmatch(c.content, -1) {
		if m[1] == nil {
			sure = false
		} else {
			values = append(values, string(m[1]))
		}
	}
	return values, sure
}

// A detector reads a configuration file. It returns nil if that turns out to be another program's.
type detector func(c config) *site

func detectorFor(name string) detector {
	switch base := path.Base(name); stem(base) {
	case "mkdocs":
		return only(mkDocs, name, ".yml", ".yaml")
	case "docusaurus.config":
		return docusaurus
	case "astro.config":
		return starlight
	case "book":
		return only(mdBook, name, ".toml")
	case "_config":
		return only(jekyll, name, ".yml", ".yaml")
	case "index":
		if strings.HasSuffix(path.Dir(name), ".vitepress/config") {
			return vitePress
		}
	case "config", "hugo":
		if path.Base(path.Dir(name)) == ".vitepress" {
			return vitePress
		}
		return only(hugo, name, ".toml", ".yaml", ".yml", ".json")
	}
	return nil
}

// only returns a detector if the file has one of the extensions.
func only(detect detector, name string, extensions ...string) detector {
	if slices.Contains(extensions, path.Ext(name)) {
		return detect
	}
	return nil
}
