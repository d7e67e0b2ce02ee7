package site

import (
	"net/url"
	"path"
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
	case !tree.IsMarkdown(rel):
		return "/" + rel
	case isIndex(rel):
		return strings.TrimSuffix(path.Dir("/"+rel), "/") + "/"
	}
	return "/" + stem(rel) + "/"
}
