package site

import (
	"path"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// unknown stands for a part of a URL that only a build can tell, such as a date.
const unknown = "*"

var permalinkToken = lazy.New(`:\w+(?:\[[^\]]*\])?`)

// expand fills in a permalink pattern of Jekyll's or Hugo's. A token with no value becomes [unknown].
func expand(pattern string, values map[string]string) string {
	url := permalinkToken.ReplaceAllStringFunc(pattern, func(token string) string {
		if value, ok := values[token]; ok {
			return value
		}
		return unknown
	})
	clean := path.Clean("/" + url)
	if strings.HasSuffix(url, "/") && clean != "/" {
		return clean + "/"
	}
	return clean
}

// vagueRoute is the route of a URL with [unknown] parts. It keeps the folders before them, and the letters of the last name.
func vagueRoute(url string) string {
	start, _, _ := strings.Cut(url, unknown)
	name := path.Base(route(url))
	if strings.Contains(name, unknown) {
		name = ""
	}
	return path.Dir(start+"x") + unknown + Fold(name)
}

// mayBeVague reports whether a URL fits one of the routes that [vagueRoute] made.
func mayBeVague(routes map[string]served, url string) bool {
	for dir := route(url); dir != "/"; {
		dir = path.Dir(dir)
		if routes[dir+unknown].file != "" || routes[dir+unknown+Fold(path.Base(route(url)))].file != "" {
			return true
		}
	}
	return false
}

// fixedStart returns the folders of a pattern that come before its first token.
func fixedStart(pattern string) string {
	start, _, _ := strings.Cut(pattern, ":")
	return path.Dir("/" + start + "x")
}
