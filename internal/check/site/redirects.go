package site

import (
	"encoding/json"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// hostedBy takes in what the settings of a site's host add to the URLs that its build makes.
func (s *site) hostedBy(c config, static string) {
	hosts := map[string]func(content []byte) (from []string, ok bool){
		"_redirects": listedRedirects, "netlify.toml": netlifyRedirects, "vercel.json": jsonRedirects, "firebase.json": jsonRedirects,
		".htaccess": func([]byte) ([]string, bool) { return nil, false },
	}
	for _, dir := range slices.Compact([]string{".", path.Dir(c.path), s.root, static}) {
		for name, read := range hosts {
			if file := path.Join(dir, name); c.tree.Has(file) {
				from, ok := read(plaintext.Trim(c.read(file)))
				s.redirects = append(s.redirects, from...)
				s.openURLs = s.openURLs || !ok
				s.exactURLs = false // these hosts add and remove slashes and extensions
			}
		}
	}
}

func listedRedirects(content []byte) (from []string, ok bool) {
	for line := range strings.Lines(string(content)) {
		if rule := strings.Fields(line); len(rule) > 1 && rule[0][0] != '#' && !slices.Contains(rule[2:], "404") {
			from = appendSource(from, rule[0], rule[1])
		}
	}
	return from, true
}

func netlifyRedirects(content []byte) (from []string, ok bool) {
	var settings struct {
		Redirects []struct {
			From, To string
			Status   int
		}
	}
	err := toml.Unmarshal(content, &settings)
	for _, rule := range settings.Redirects {
		if rule.Status != http.StatusNotFound {
			from = appendSource(from, rule.From, rule.To)
		}
	}
	return from, err == nil
}

// jsonRedirects reads the rules of Vercel and of Firebase, which puts the same under "hosting".
func jsonRedirects(content []byte) (from []string, ok bool) {
	type rules struct {
		Redirects, Rewrites, Routes []struct{ Source, Src, Destination, Dest string }
	}
	var settings struct {
		rules
		Hosting rules
	}
	err := json.Unmarshal(content, &settings)
	for _, r := range []rules{settings.rules, settings.Hosting} {
		for _, rule := range slices.Concat(r.Redirects, r.Rewrites, r.Routes) {
			if rule.Source+rule.Src == "" {
				return nil, false // it matches in some other way
			}
			from = appendSource(from, rule.Source+rule.Src, rule.Destination+rule.Dest)
		}
	}
	return from, err == nil
}

var (
	// catchAll matches a source that takes every URL.
	catchAll = lazy.New(`^\^?/?(?:\*\*?|:\w+[*+]|(?::\w+)?\(\.[*+]\)|\.\*)/?\$?$`)
	// fallback matches the home page, and the same URL in another spelling.
	fallback = lazy.New(`^/(?::\w+[*+]?|\$1)?(?:/|/?index\.html|\.html|200\.html)?$`)
	notFound = lazy.New(`^/(?:[\w-]+/)*404(?:\.html|/|/index\.html)?$`)
)

// appendSource adds the path that a rule redirects from. A rule adds no page if it forwards
// a whole host, leads to the page that says "not found", or sends every URL to a fallback.
func appendSource(from []string, source, destination string) []string {
	if notFound.MatchString(destination) || catchAll.MatchString(source) && fallback.MatchString(destination) {
		return from
	}
	if strings.Contains(source, "://") {
		if source = urlPath(source); source == "/*" {
			return from
		}
	}
	return append(from, strings.TrimPrefix(source, "^"))
}

// serves reports whether the site answers a URL that has no source file. A link
// that names a page's file is for the build to rewrite, so no host can save it.
func (s *site) serves(url string) bool {
	answers := func(pattern string) bool { return covers(pattern, url) || covers(pattern, path.Join(s.base, url)) }
	if slices.ContainsFunc(s.adapted, func(pattern *regexp.Regexp) bool { return pattern.MatchString(route(url)) }) {
		return true
	}
	return slices.ContainsFunc(s.extra, answers) || !tree.IsMarkdown(url) && slices.ContainsFunc(s.redirects, answers)
}

// wildExtension matches the extension with which a pattern ends after a wildcard.
var wildExtension = lazy.New(`[*+]\)?\\?(\.[a-z]+)\$?$`)

// covers reports whether a URL fits a pattern, in which :name stands for one segment,
// and anything like a wildcard or a regular expression for all the rest but an extension.
func covers(pattern, url string) bool {
	if strings.ContainsAny(pattern, "*+") {
		if m := wildExtension.FindStringSubmatch(pattern); m != nil && m[1] != ".html" && !strings.EqualFold(path.Ext(url), m[1]) {
			return false
		}
	}
	have := strings.Split(strings.ToLower(route(url)), "/")
	want := strings.Split(strings.ToLower(route(pattern)), "/")
	for i, segment := range want {
		if segment == "*" && i+1 < len(want) {
			segment = ":any"
		}
		if strings.ContainsAny(segment, "*+?({[") {
			literal := segment[:strings.IndexAny(segment, ":*+?({[")]
			return strings.HasPrefix(strings.Join(have[i:], "/"), literal)
		}
		if i == len(have) || !coversSegment(segment, have[i]) {
			return false
		}
	}
	return len(have) == len(want)
}

// coversSegment takes :num for a page number, as Jekyll does.
func coversSegment(pattern, segment string) bool {
	literal, name, named := strings.Cut(pattern, ":")
	rest, ok := strings.CutPrefix(segment, literal)
	return ok && (rest == "" || named && (name != "num" || strings.Trim(rest, "0123456789") == ""))
}
