package site

import (
	"path"
	"regexp"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// adapterPath matches the path that a content adapter gives a page or a resource. Its group is the text or the format, if it has one.
	adapterPath = lazy.New(`(?i)"path"\s+(?:(?:\(\s*printf\s+)?"([^"]*)"\s*[^\s|])?`)
	// adapterStrays matches what lets an adapter put a page somewhere other than at a path that it spells out.
	adapterStrays = lazy.New(`(?i)"(?:url|slug|aliases)"|\b(?:partial|partialCached|merge|template)\s`)
	formatVerb    = lazy.New(`%[^a-zA-Z%]*[a-zA-Z%]`)
	plainWord     = lazy.New(`[a-zA-Z0-9]+`)
)

// adapterURLs returns patterns for the URLs that a Hugo content adapter may add under a section.
// Each has the words that are fixed in one of its paths.
func adapterURLs(section string, adapter []byte) []*regexp.Regexp {
	under := "(?i)^" + regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSuffix(path.Clean(section), "/"), "")) + "(?:/|$)"
	paths := adapterPath.FindAllStringSubmatch(string(adapter), -1)
	if len(paths) == 0 || adapterStrays.Match(adapter) {
		return []*regexp.Regexp{regexp.MustCompile(under)}
	}
	var patterns []*regexp.Regexp
	for _, m := range paths {
		words := plainWord.FindAllString(formatVerb.ReplaceAllString(m[1], " "), -1)
		patterns = append(patterns, regexp.MustCompile(under+".*"+strings.Join(words, ".*")))
	}
	return patterns
}
