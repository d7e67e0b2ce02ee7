package site

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// pluginMayMake reports whether a plugin or a script may supply what a link asks
// for and the tree lacks. Generated pages are named in the configuration, are made
// from a file of their name, or have a folder to themselves. So a link is still
// dead if it asks for a stranger among written pages, or for a file that was renamed.
func (m *Map) pluginMayMake(ctx context.Context, s *site, a address, url string, missing []string) (bool, error) {
	name := a.file()
	namesFile := tree.IsMarkdown(name) || IsImage(name)
	// Only the plugins of MkDocs add files. They also move pages, and with them the start of a relative URL.
	switch isMkDocs := s.dialect == markdown.Python; {
	case isMkDocs && namesFile:
		return m.pluginMayMakeFile(ctx, s, name, missing[0])
	case isMkDocs, namesFile:
		return isMkDocs, nil
	}
	return m.pluginMayMakeURL(ctx, s, route(url), missing)
}

var (
	// customary matches the names at the top of a site that plugins and hosts choose unasked, languages and versions among them.
	customary = lazy.New(`^(?:[a-z]{2}(?:[-_]\w+)?|v?\d.*|blog|news|posts?|tags?|categor\w+|authors?|archives?|search` +
		`|feeds?|rss|atom|sitemap|api|apidocs?|docs?|reference|changelogs?|releases?` +
		`|play(?:ground)?|repl|demos?|examples?|storybook|admin|latest|next|page\d*)$`)
	// topPattern matches a permalink or a route that may put any name at the top of a site.
	topPattern = lazy.New(`["'\x60\s]/(?::\w|[#$]\{|\[|\{\{)`)
)

func (m *Map) pluginMayMakeURL(ctx context.Context, s *site, url string, missing []string) (bool, error) {
	config, err := m.configText(ctx, s)
	if err != nil || strings.Contains(config, s.withinMount(url)) {
		return true, err
	}
	if path.Dir(url) == "/" {
		// What adds pages to a Hugo site is in its theme or its data, and so is not in the configuration.
		if s.isHugo() || customary.MatchString(url[1:]) || topPattern.MatchString(config) {
			return true, nil
		}
	}
	routes, err := m.routes(ctx, s)
	if err != nil {
		return false, err
	}
	neighbours, hasNamesake := 0, false
	for other, served := range routes {
		if path.Dir(other) == path.Dir(url) && (tree.IsMarkdown(served.file) || served.asFolder) {
			neighbours++
		}
		hasNamesake = hasNamesake || path.Base(other) == path.Base(url)
	}
	// History is slow to read, so it is asked only if a page of that name is elsewhere.
	if neighbours >= fewestNeighbours || !hasNamesake || s.isHugo() {
		return neighbours < fewestNeighbours, nil
	}
	moved, err := m.anyMoved(ctx, missing)
	return !moved, err
}

// anyMoved reports whether git shows that one of the files is now somewhere else.
func (m *Map) anyMoved(ctx context.Context, files []string) (bool, error) {
	for _, file := range files {
		if to, err := m.successor(ctx, file); to != "" || err != nil {
			return to != "", err
		}
	}
	return false, nil
}

// successor returns the path that git moved a file to, or "".
func (m *Map) successor(ctx context.Context, file string) (string, error) {
	history, err := m.tree.History(ctx)
	if tree.NoHistory(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	move, err := history.Successor(ctx, file)
	return move.To, err
}

func (m *Map) pluginMayMakeFile(ctx context.Context, s *site, written, missing string) (bool, error) {
	if renamed, err := m.renamed(ctx, written, missing); renamed || err != nil {
		return false, err
	}
	config, err := m.configText(ctx, s)
	_, rel, _ := s.mountOf(missing)
	if err != nil || strings.Contains(config, rel) {
		return true, err
	}
	slip := false
	for _, f := range m.sources(s) {
		if firstName(f.Path) != firstName(missing) {
			continue
		}
		if path.Base(f.Path) != path.Base(missing) || s.findsPages {
			return true, nil
		}
		// The link has the end of a written page's path, and starts from the wrong folder.
		slip = slip || strings.HasSuffix(f.Path, path.Clean("/"+written))
	}
	return !slip && !m.hasWrittenNeighbours(missing), nil
}

// fewestNeighbours is how many files show that a folder is written by hand.
const fewestNeighbours = 2

func (m *Map) hasWrittenNeighbours(name string) bool {
	neighbours := 0
	for _, f := range m.tree.Under(path.Dir(name)) {
		if path.Dir(f.Path) == path.Dir(name) && path.Ext(f.Path) == path.Ext(name) && !isIndex(f.Path) {
			neighbours++
		}
	}
	return neighbours >= fewestNeighbours
}

// firstName returns a file's name without its extensions, among which may be a language.
func firstName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return strings.ToLower(name)
}

// withinMount returns what a URL adds to that of the deepest mount above it.
func (s *site) withinMount(url string) string {
	shortest := url
	for _, mnt := range s.content {
		if rel, ok := within(path.Clean("."+mnt.url), url[1:]); ok && len(rel) < len(shortest) {
			shortest = rel
		}
	}
	return shortest
}

// renamed reports whether git shows that the file which a link names went where no plugin would find it.
// Some find a page by its bare name, or by its name and a language.
func (m *Map) renamed(ctx context.Context, written, file string) (bool, error) {
	to, err := m.successor(ctx, file)
	findable := firstName(to) == firstName(file) && (!strings.Contains(written, "/") || path.Dir(to) == path.Dir(file))
	return to != "" && !findable, err
}

var localName = lazy.New(`[\w.-]*[./][\w./-]+`)

// configText returns a site's configuration together with the scripts and lists that it names.
func (m *Map) configText(ctx context.Context, s *site) (string, error) {
	return tree.Once(m.tree, "config text "+s.config, func() (string, error) {
		main, err := m.tree.Read(ctx, s.config)
		if err != nil {
			return "", err
		}
		files := slices.Clone(s.scripts)
		for _, name := range localName.FindAllString(string(main), -1) {
			module := path.Join(path.Dir(s.config), name)
			files = append(files, suffixed(module, "", ".js", ".mjs", ".ts", ".json", "/index.js", "/index.ts")...)
		}
		text := slices.Clone(main)
		for _, file := range files {
			if !m.tree.Has(file) || tree.IsMarkdown(file) || IsImage(file) {
				continue
			}
			more, err := m.tree.Read(ctx, file)
			if err != nil && !tree.Unreadable(err) {
				return "", err
			}
			text = append(text, more...)
		}
		return string(text), nil
	})
}
