package site

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

const starlightComponents = "@astrojs/starlight/components"

var (
	importStatement = lazy.New(`import\s([\w\s{},*]+?)\sfrom\s+['"]([^'"]+)['"]`)
	componentFile   = lazy.New(`\.(?:vue|[jt]sx|js)$`)
	// componentTag's groups are the slash of a closing tag, and the name.
	componentTag = lazy.New(`<(/?)([A-Z]\w*)`)
	// inert matches the components of Docusaurus, VitePress and Astro that add no anchor to a page.
	inert = lazy.New(`^(?:Tabs|TabItem|Admonition|CodeBlock|Details|(?:VP)?Badge|Icon|Link|Image|Picture|ThemedImage` +
		`|TOCInline|DocCardList|Fragment|ClientOnly)$`)
	// variable matches an attribute of JSX or Vue whose value is more than a plain string or number.
	variable = lazy.New(`=\{\s*[^\s"'\x60\d]|\$\{|\{\s*\.\.\.|\s(?::|v-)[\w:-]+=`)
	// jsxDynamic matches a computed id, and HTML from a string.
	jsxDynamic = lazy.New(`\bid(?:=\{|:)|\{\s*\.\.\.|set:html|dangerouslySetInnerHTML`)

	// loadsData matches the ways of getting data without an import statement.
	loadsData = lazy.New(`\bawait\b|\b(?:fetch|require|import|inject|use[A-Z]\w*Data)\(|import\.meta|Astro\.(?:glob|locals)|\$frontmatter`)
	// holdsNoData matches the modules from which a component gets only code and styles.
	holdsNoData = lazy.New(`^(?:react|vue|clsx|classnames|astro/types|` + starlightComponents + `)$|\.(?:s?css|svg|png|astro|vue)$`)
)

// jsx is the templating of MDX pages, and of the components that they import.
func jsx() *templating {
	return &templating{parts: importedParts, prefix: prefixedID, dynamic: jsxDynamic, readsData: scriptReadsData}
}

// scriptReadsData reports whether a component loads or imports anything that may be data.
func scriptReadsData(src []byte) bool {
	return loadsData.Match(src) || slices.ContainsFunc(importStatement.FindAllSubmatch(src, -1), func(m [][]byte) bool {
		return !bytes.HasPrefix(m[1], []byte("type ")) && !holdsNoData.Match(m[2]) && !inert.MatchString(path.Base(string(m[2])))
	})
}

// importedParts finds the partials that a text imports, and the components that it shows.
func importedParts(text []byte) []Part {
	var parts []Part
	sources := map[string]string{}
	if bytes.Contains(text, []byte("import")) {
		for _, m := range importStatement.FindAllSubmatch(text, -1) {
			source := string(m[2])
			if tree.IsMarkdown(source) {
				parts = append(parts, Part{Names: []string{source}})
			}
			for _, name := range strings.FieldsFunc(string(m[1]), func(r rune) bool { return strings.ContainsRune("{}, \t\r\n", r) }) {
				sources[name] = source
			}
		}
	}
	return append(parts, componentParts(text, sources)...)
}

// componentParts finds the components of a text that may add anchors. Sources maps those that it imports to their modules.
func componentParts(text []byte, sources map[string]string) []Part {
	var parts []Part
	var names []string
	tags := componentTags(text)
	for i, closer := range closers(tags) {
		tag, source := tags[i], sources[tags[i].name]
		if tag.closes || tree.IsMarkdown(source) || source == starlightComponents || inert.MatchString(tag.name) {
			continue
		}
		part := callOf(text, tag, closer)
		part.PassesData = variable.Match(text[tag.Start:tag.End])
		if source == "" {
			part.Component = tag.name
		} else {
			part.Names = suffixed(source, "", ".js", ".jsx", ".tsx", "/index.js", "/index.jsx", "/index.tsx")
		}
		parts, names = append(parts, part), append(names, tag.name)
	}
	markItems(parts, names)
	return parts
}

// componentTags lists the tags of components. It leaves out a bare <Name> that nothing closes, which is a type or a placeholder.
func componentTags(text []byte) []callTag {
	var tags []callTag
	closed := map[string]bool{}
	matches := componentTag.FindAllSubmatchIndex(text, -1)
	for i, at := range matches {
		next := len(text)
		if i+1 < len(matches) {
			next = matches[i+1][0]
		}
		span := markdown.Span{Start: at[0], End: at[1] + tagLength(text[at[1]:next])}
		tag := callTag{span, string(text[at[4]:at[5]]), at[3] > at[2]}
		tags = append(tags, tag)
		closed[tag.name] = closed[tag.name] || tag.closes
	}
	return slices.DeleteFunc(tags, func(tag callTag) bool {
		afterName := text[tag.Start+len("<")+len(tag.name):]
		return !closed[tag.name] && len(afterName) > 0 && bytes.IndexByte([]byte(`>,[<\`), afterName[0]) >= 0
	})
}

// tagLength finds the > that ends a tag, outside its quotes and braces.
func tagLength(rest []byte) int {
	var quote byte
	depth := 0
	for i, c := range rest {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"', c == '\'':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == '>' && depth <= 0:
			return i + 1
		}
	}
	return len(rest)
}
