package site

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	snippet = lazy.New(`(?:-+8<-+\s+["']|\{!\s*|\{%\s*include(?:-markdown)?\s+["'])([^"'\s:!]+)(?:[^\n]*)`)
	// Besides macros: mkdocstrings, mkautodoc and mkdocs-click, snippet blocks, and comments that hooks replace.
	mkDocsDynamic = lazy.New(`\{\{|\{%|(?m:^\s*:::|-8<-)|<!--\s*(?:md:|material/)`)
)

func mkDocs(t *tree.Tree, config string, content []byte) *site {
	var c struct {
		DocsDir       string `yaml:"docs_dir"`
		SiteURL       string `yaml:"site_url"`
		DirectoryURLs *bool  `yaml:"use_directory_urls"`
		Inherit       string `yaml:"INHERIT"`
		Hooks         []string
		Plugins       yaml.Node
		Theme         struct {
			CustomDir string `yaml:"custom_dir"`
		}
	}
	_ = yaml.Unmarshal(content, &c) // a setting of another shape keeps its default
	root := path.Dir(config)
	docs := path.Join(root, cmp.Or(c.DocsDir, "docs"))
	s := &site{
		generator: generator{
			name: "MkDocs", dialect: markdown.Python, include: snippet, dynamic: mkDocsDynamic,
			slugs: numbered("_", true, pythonSlug, withoutEmoji(pythonSlug), smartened(pythonSlug)),
		},
		root: root, content: []mount{{docs, "/"}}, base: urlPath(c.SiteURL), includeDirs: []string{root, docs},
		extra:     []string{"/assets/*", "/search/*", "/404", "/sitemap.xml"},
		openFiles: c.Inherit != "" || len(c.Hooks) > 0 || slices.ContainsFunc(names(c.Plugins), addsPages),
	}
	if c.Theme.CustomDir != "" {
		s.static = []string{path.Join(root, c.Theme.CustomDir)}
	}
	if c.Inherit != "" || strings.Contains(string(content), "slugify") || strings.Contains(string(content), "separator: \"_\"") {
		s.name, s.slugs = "MkDocs with its own slugs", nil
	}
	for _, m := range redirectMap.FindAllSubmatch(content, -1) {
		s.extra = append(s.extra, string(m[1]), string(m[1])+".md")
	}
	s.urls = func(_ mount, rel string, _ markdown.Front) []string {
		if c.DirectoryURLs != nil && !*c.DirectoryURLs {
			return []string{fileURL(rel)}
		}
		return []string{directoryURL(rel)}
	}
	if !t.IsDir(docs) {
		return nil
	}
	return s
}

var redirectMap = lazy.New(`(?m)^\s+['"]?(\S+)\.md['"]?:\s`)

// addsPages reports whether a MkDocs plugin may add, move or rewrite the links to pages.
func addsPages(plugin string) bool {
	plugin = strings.TrimPrefix(plugin, "material/")
	return !strings.HasPrefix(plugin, "git-") && !slices.Contains([]string{"search", "mkdocstrings", "autorefs", "minify", "social",
		"redirects", "tags", "mike", "macros", "glightbox", "include-markdown", "section-index", "literate-nav", "awesome-pages",
		"awesome-nav", "offline", "privacy", "optimize", "typeset", "meta", "exclude", "mermaid2", "markdown-exec", "llmstxt"}, plugin)
}

// names lists the items of a YAML list or map, each written as a name or as a name with options.
func names(node yaml.Node) []string {
	var out []string
	for i, item := range node.Content {
		switch {
		case node.Kind == yaml.MappingNode && i%2 == 1:
		case len(item.Content) > 0:
			out = append(out, item.Content[0].Value)
		default:
			out = append(out, item.Value)
		}
	}
	return out
}
