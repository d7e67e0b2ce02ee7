package site

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/repo/tree"
)

// anchors are the ids of a page and of all that it pulls in.
type anchors struct {
	// exact holds the ids, and loose their [Map.loosely] forms.
	exact, loose map[string]bool
	// joined is true if they come from several files.
	joined bool

	// prefixes are the fixed starts of computed ids.
	prefixes []string
	// material is the text, as [Fold] leaves it, from which templates may make other ids.
	material string
	// open is true if the page may have any id at all.
	open bool
}

// mayCompute reports whether a template may give the page an id. One that reads no data has only
// its own words and its caller's to make an id from. It may add a prefix and a number to those.
func (a anchors) mayCompute(id string) bool {
	if a.open || slices.ContainsFunc(a.prefixes, func(prefix string) bool { return strings.HasPrefix(id, prefix) }) {
		return true
	}
	if a.material == "" {
		return false
	}
	words := strings.Split(hyphenated(id, ""), "-")
	if len(words) > 1 {
		words = words[1:]
	}
	return !slices.ContainsFunc(words, func(word string) bool {
		return !strings.Contains(a.material, Fold(strings.TrimFunc(word, unicode.IsDigit)))
	})
}

func (m *Map) anchorsOf(ctx context.Context, s *site, file string) (anchors, error) {
	return tree.Once(m.tree, "anchors "+s.config+" "+s.name+" "+file, func() (anchors, error) {
		c := collector{
			sites: m, site: s, page: file, seen: map[call]bool{},
			found: anchors{exact: map[string]bool{}, loose: map[string]bool{}, open: s.preprocessed},
		}
		_, err := c.visit(ctx, call{file: file})
		c.found.joined = len(c.seen) > 1
		c.found.material = Fold(string(c.material))
		return c.found, err
	})
}

// A collector walks from a page through all that it pulls in.
type collector struct {
	sites *Map
	site  *site
	page  string
	// seen holds the calls so far, and whether each computes ids.
	seen     map[call]bool
	material []byte
	found    anchors
}

// A call is one use of a file.
type call struct {
	file, argument string
	// hasBody is true if the page calls this template, or one that uses it, with text between two tags.
	hasBody bool
}

// visit takes in the anchors of a file and of its parts. It reports whether that is a template which computes ids from its call.
func (c *collector) visit(ctx context.Context, current call) (computes bool, err error) {
	if computes, seen := c.seen[current]; seen {
		return computes, nil
	}
	c.seen[current] = false
	page, err := c.sites.page(ctx, c.site, current.file)
	if tree.Unreadable(err) {
		c.found.open = true
		return false, nil
	} else if err != nil {
		return false, err
	}
	c.addIDs(page)
	computing, err := c.visitParts(ctx, current, page)
	if err != nil || !page.Dynamic && len(computing) == 0 {
		return false, err
	}
	src, err := c.sites.tree.Read(ctx, current.file)
	if err != nil {
		return false, err
	}
	if tree.IsMarkdown(current.file) || c.site.templates == nil {
		c.found.open = c.found.open || page.Dynamic
		c.addCalls(src, page, computing)
		return false, nil
	}
	c.found.open = c.found.open || page.ReadsData
	c.material = append(c.material, src...)
	c.seen[current] = true
	return true, nil
}

func (c *collector) addIDs(page *Page) {
	ids := slices.Concat(page.Slugs...)
	for _, a := range page.Anchors {
		ids = append(ids, a.Name)
	}
	for _, id := range ids {
		c.found.exact[Canonical(id)] = true
		c.found.loose[c.sites.loosely(c.site, id)] = true
	}
	c.found.prefixes = append(c.found.prefixes, page.Prefixes...)
}

// visitParts visits the parts of a file, and returns those that compute ids.
func (c *collector) visitParts(ctx context.Context, current call, page *Page) ([]Part, error) {
	var computing []Part
	for _, part := range page.Parts {
		file, err := c.fileOf(current, part)
		if err != nil {
			return nil, err
		}
		next := call{file, part.Argument, part.HasBody || current.hasBody && !tree.IsMarkdown(current.file)}
		// A template that is not in the tree is taken to dress up its body. With none, it may show anything.
		computes := next.hasBody && !part.NamedByCaller
		if file == "" {
			c.found.open = c.found.open || !computes
		} else if computes, err = c.visit(ctx, next); err != nil {
			return nil, err
		}
		if computes {
			computing = append(computing, part)
		}
	}
	return computing, nil
}

// fileOf finds a part of the current file, or returns "".
func (c *collector) fileOf(current call, part Part) (string, error) {
	switch {
	case part.Component != "":
		components, err := c.sites.components(c.site)
		return components[part.Component], err
	case part.NamedByCaller && current.argument != "":
		return c.sites.included(c.site, c.page, suffixed(current.argument, "", ".md", "/index.md")), nil
	}
	return c.sites.included(c.site, current.file, part.Names), nil
}

// addCalls takes in the text that a page hands to templates, less the destinations of its links.
func (c *collector) addCalls(src []byte, page *Page, calls []Part) {
	text := bytes.Clone(src)
	for _, link := range page.Links {
		blank(text[link.Start:link.End])
	}
	taken := 0 // calls are in order, and may be nested
	for _, part := range calls {
		c.found.open = c.found.open || part.PassesData || part.Call.End == 0
		if part.Call.End > taken {
			c.material = append(c.material, text[max(taken, part.Call.Start):part.Call.End]...)
			taken = part.Call.End
		}
	}
}
