package site

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// snippet matches the includes of pymdownx.snippets, markdown-include, include-markdown and Jinja.
	snippet      = lazy.New(`(?:-+8<-+[ \t]+["']|\{!\s*|\{%-?\s*include(?:-markdown)?\s+["'])([^"'\s:!]+)`)
	snippetBlock = lazy.New(`(?m)^[ \t]*-+8<-+\r?\n((?:.*\n)*?)[ \t]*-+8<-+\r?$`)
	// snippetMark matches the start or the end of a section that a snippet may take.
	snippetMark = lazy.New(`-+8<-+\s+\[\s*(?:start|end)\s*:`)
	// pythonObject matches what mkdocstrings documents. The ids that it makes start with the object's package.
	// The last name has three letters or more, unlike the extension of a file in another language.
	pythonObject = lazy.New(`^\s*:::\s+(\w+)(?:\.\w+)*\.\w{3,}\s*$`)
	// plainJinja matches the start of a statement that shows no text but the page's own.
	plainJinja = lazy.New(`\{%-?\s*(?:(?:end)?(?:raw|if)|else|elif)\b`)
	// mkDocsDynamic matches a macro that stands alone or in a heading, other plugins' blocks, and comments that hooks replace.
	mkDocsDynamic = lazy.New(`^\s*(?:\{\{|#.*\{\{|:::)|\{%|-8<-|<!--\s*(?:md:|material/)`)
	// hookAddsPages matches the events of a hook that come early enough to add a file.
	hookAddsPages = lazy.New(`\bon_(?:startup|config|pre_build|files)\b`)
	// relinks matches the plugins that look for a page by its name, or in another language.
	relinks     = lazy.New(`link|i18n|obsidian`)
	redirectMap = lazy.New(`(?m)^\s+['"]?(\S+)\.md['"]?:\s`)
	basePath    = lazy.New(`base_path:\s*(\[[^\]]*\]|(?:-\s+\S+\s*)+|\S+)`)
)

func snippetParts(text []byte) (parts []Part) {
	if !slices.ContainsFunc([]string{"8<", "{!", "{%"}, func(sign string) bool { return bytes.Contains(text, []byte(sign)) }) {
		return nil
	}
	for _, at := range snippetBlock.FindAllSubmatchIndex(text, -1) {
		for line := range strings.Lines(string(text[at[2]:at[3]])) {
			if name, _, _ := strings.Cut(strings.TrimSpace(line), ":"); name != "" && name[0] != ';' {
				parts = append(parts, Part{Names: []string{name}})
			}
		}
		blank(text[at[0]:at[1]])
	}
	blankAll(text, snippetMark)
	blankAll(text, plainJinja)
	return append(parts, directives(snippet)(text)...)
}

func mkDocs(file config) *site {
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
	_ = yaml.Unmarshal(file.content, &c) // a setting of another shape keeps its default
	root := path.Dir(file.path)
	docs := path.Join(root, cmp.Or(c.DocsDir, "docs"))
	if !file.tree.IsDir(docs) {
		return nil
	}
	s := &site{
		generator: generator{
			name: "MkDocs", dialect: markdown.Python, pages: &templating{parts: snippetParts, prefix: pythonObject, dynamic: mkDocsDynamic},
			slugs: numbered("_", true, pythonSlug, withoutEmoji(pythonSlug), smartened(pythonSlug)),
		},
		root: root, content: []mount{{docs, "/"}}, base: urlPath(c.SiteURL), includeDirs: []string{root, docs},
		extra:     []string{"/assets/*", "/search/*", "/404", "/sitemap.xml", "/css/*", "/js/*", "/img/favicon.ico"},
		openFiles: c.Inherit != "", exactURLs: true,
		plugins: slices.ContainsFunc(names(c.Plugins), addsPages),
	}
	s.findsPages = slices.ContainsFunc(names(c.Plugins), relinks.MatchString)
	for _, hook := range c.Hooks {
		script := file.read(path.Join(root, hook))
		s.plugins = s.plugins || script == nil || hookAddsPages.Match(script)
	}
	if c.Theme.CustomDir != "" {
		s.static = []string{path.Join(root, c.Theme.CustomDir)}
	}
	if c.Inherit != "" || file.has("slugify") || file.has(`separator: "_"`) {
		s.name, s.slugs = "MkDocs with its own slugs", nil
	}
	// A redirect answers the old URL. MkDocs does not rewrite a link to the old file.
	for _, m := range redirectMap.FindAllSubmatch(file.content, -1) {
		s.extra = append(s.extra, directoryURL(string(m[1])+".md"))
	}
	for _, m := range basePath.FindAllSubmatch(file.content, -1) {
		for _, dir := range strings.FieldsFunc(string(m[1]), func(r rune) bool { return strings.ContainsRune("[],'\" \t\r\n", r) }) {
			s.includeDirs = append(s.includeDirs, path.Join(root, dir))
		}
	}
	url := directoryURL
	if c.DirectoryURLs != nil && !*c.DirectoryURLs {
		url = fileURL
	}
	s.urls = func(_ mount, rel string, _ markdown.Front) []string {
		if path.Ext(rel) == ".ipynb" {
			return []string{url(stem(rel) + ".md")}
		}
		return []string{url(rel)}
	}
	s.hostedBy(file, docs)
	return s
}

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
