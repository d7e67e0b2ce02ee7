package site

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var liquid = lazy.New(`\{%-?\s*(?:include|for)|(?m:^#.*\{[{%])|\{\{\s*(?:site|page)\.data`)

func jekyll(t *tree.Tree, config string, content []byte) *site {
	root := path.Dir(config)
	// Hexo and Jupyter Book give their configuration the same name.
	if t.Has(path.Join(root, "_toc.yml")) || strings.Contains(string(content), "source_dir:") {
		return nil
	}
	var c struct {
		Source, BaseURL, Theme string
		RemoteTheme            string `yaml:"remote_theme"`
		Collections            yaml.Node
	}
	_ = yaml.Unmarshal(content, &c) // a setting of another shape keeps its default
	src := path.Join(root, c.Source)
	scripted := t.IsDir(path.Join(src, "_plugins"))
	moved := len(c.Collections.Content) > 0 || strings.Contains(string(content), "permalink")
	return &site{
		generator: generator{
			name: "Jekyll", dialect: markdown.Templated, dynamic: liquid,
			tags: []tag{{liquidLink, pageRef}, {liquidURL, siteURL}, {liquidBase, siteURL}},
			// GitHub Pages reads Markdown as GitHub does, and kramdown alone has rules of its own.
			slugs: func(headings []markdown.Heading) [][]string {
				ids := numbered("-", true, githubSlug, kramdownSlug, smartened(githubSlug))(headings)
				for i, more := range githubSlugs(headings) {
					ids[i] = append(ids[i], more...)
				}
				return ids
			},
		},
		root: src, content: []mount{{src, "/"}}, base: urlPath(c.BaseURL), extra: []string{"/", "/feed.xml", "/sitemap.xml"},
		ownsHost: true, frontURLs: true, moved: moved, urls: jekyllURLs,
		openAssets: c.Theme+c.RemoteTheme != "" || scripted,
		openURLs: scripted || moved || hasRedirects(t, src, ".") ||
			slices.ContainsFunc(t.Under(src), func(f tree.File) bool { return strings.Contains(f.Path, "_posts/") }),
	}
}

func jekyllURLs(_ mount, rel string, front markdown.Front) []string {
	rel = strings.TrimPrefix(rel, "_") // a collection is usually served under its name
	urls := []string{fileURL(rel), stem(rel)}
	if front.Permalink != "" {
		urls = []string{"/" + strings.TrimPrefix(front.Permalink, "/")}
	}
	return append(urls, front.RedirectFrom...)
}
