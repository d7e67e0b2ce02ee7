package site

import (
	"slices"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// shortcode's groups are the slash of a closing tag, the name, and the first argument with or without quotes.
	shortcode = lazy.New(`\{\{[<%]\s*(/?)\s*([\w./-]+)(?:\s+(?:\w+=)?(?:"([^"]*)"|([\w./-]+)))?(?s:.*?)[>%]\}\}`)
	// linkArgument matches the name of an argument that points at a page, and does not pull it in.
	linkArgument = lazy.New(`\b(?:link|href|url)="?$`)
	// shortcodeDynamic matches a shortcode that nothing accounts for, which one in a heading never is.
	shortcodeDynamic = lazy.New(`\{\{[<%]|^#.*[>%]\}\}`)

	partialCall = lazy.New(`partial(?:Cached|s\.Include(?:Cached)?)?\s+"([^"]+)"`)
	pullsFile   = lazy.New(`\.(?:Content|RawContent|RenderShortcodes|Summary)\b|[rR]eadFile`)
	// layoutDynamic matches a computed id, heading or partial, text from data, and indented Markdown, which the parser takes for code.
	layoutDynamic = lazy.New(`\bid=["']?[^"'\s]*(?:\{\{|%)|"id"|^\s*#+ |\bpartial|\btemplate\s|\.Render\s|\.Data\b|GetRemote|InnerDeindent`)
	// layoutData matches the site's and the page's data, other pages, and templates that dojo does not follow.
	layoutData = lazy.New(`\b(?:[sS]ite\.|page\.|resources\.|data\.|get(?:JSON|CSV)|i18n|T |template\s|partial\w*\s+[^"\s])` +
		`|\.(?:Data|Render|Resources|\w*Pages|GetPage|Sections)\b|\.Page\.(?:[^R]|Re[^n])|[rR]eadDir`)
)

// shortcodeParts finds the templates of the shortcodes on a page.
func shortcodeParts(text []byte) []Part {
	// These are Hugo's own, and add no anchor.
	builtIn := []string{
		"details", "figure", "gist", "highlight", "instagram", "param", "qr", "ref", "relref", "tweet", "vimeo", "x", "youtube",
	}
	matches := shortcode.FindAllSubmatchIndex(text, -1)
	tags := make([]callTag, len(matches))
	for i, at := range matches {
		tags[i] = callTag{markdown.Span{Start: at[0], End: at[1]}, string(text[at[4]:at[5]]), at[3] > at[2]}
	}
	var parts []Part
	var names []string
	for i, closer := range closers(tags) {
		tag, at := tags[i], matches[i]
		if tag.closes || slices.Contains(builtIn, tag.name) {
			continue
		}
		part := callOf(text, tag, closer)
		part.Names = slices.Concat(suffixed("_shortcodes/"+tag.name, ".html", ".md"), suffixed("shortcodes/"+tag.name, ".html", ".md"))
		if start := max(at[6], at[8]); start >= 0 && !linkArgument.Match(text[tag.Start:start]) {
			part.Argument = string(text[start:max(at[7], at[9])])
		}
		parts, names = append(parts, part), append(names, tag.name)
	}
	markItems(parts, names)
	// The end of each tag stays, for [shortcodeDynamic] to find in a heading.
	for _, tag := range tags {
		blank(text[tag.Start : tag.End-len(">}}")])
	}
	return parts
}

// layoutParts finds the partials that a template calls, and whether it shows a file.
func layoutParts(text []byte) []Part {
	var parts []Part
	for _, call := range directives(partialCall)(text) {
		name := call.Names[0]
		parts = append(parts, Part{Names: slices.Concat(suffixed("_partials/"+name, "", ".html"), suffixed("partials/"+name, "", ".html"))})
	}
	if pullsFile.Match(text) {
		parts = append(parts, Part{NamedByCaller: true})
	}
	return parts
}
