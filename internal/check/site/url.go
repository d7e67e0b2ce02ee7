package site

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
)

// urlPath returns the path at which a site with this address is served.
func urlPath(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	return path.Clean("/" + u.Path)
}

func isIndex(rel string) bool {
	name := strings.ToLower(stem(path.Base(rel)))
	return name == "index" || name == "_index" || name == "readme"
}

// fileURL serves a/b.md as /a/b.html, and an index or a README as its directory.
func fileURL(rel string) string {
	if tree.IsMarkdown(rel) && !isIndex(rel) {
		return "/" + stem(rel) + ".html"
	}
	return directoryURL(rel)
}

// directoryURL serves a/b.md as /a/b/, and an index or a README as its directory.
func directoryURL(rel string) string {
	switch {
	case !tree.IsMarkdown(rel) && path.Ext(rel) != ".ipynb":
		return "/" + rel
	case isIndex(rel):
		return strings.TrimSuffix(path.Dir("/"+rel), "/") + "/"
	}
	return "/" + stem(rel) + "/"
}

// hasRedirects reports whether the host of a site may answer URLs that the build does not make.
func hasRedirects(t *tree.Tree, root, static string) bool {
	return slices.ContainsFunc([]string{"netlify.toml", "vercel.json", "firebase.json", "_redirects", static + "/_redirects", static + "/.htaccess"},
		func(name string) bool { return t.Has(name) || t.Has(path.Join(root, name)) })
}
