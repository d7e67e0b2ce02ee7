package tree

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Git can apply .gitignore and .gitattributes only from a working tree or an
// index. They are matched here so that a commit is judged by its own.

// A pattern is one line of such a file.
type pattern struct {
	glob     string
	anchored bool // matches the path from the file's directory, not just the last name
	literal  bool
	negated  bool
	dirOnly  bool
	attrs    []string
}

func newPattern(text string) pattern {
	var p pattern
	text, p.negated = strings.CutPrefix(text, "!")
	text, p.dirOnly = strings.CutSuffix(text, "/")
	p.anchored = strings.Contains(text, "/")
	if strings.HasSuffix(text, "/**") {
		text += "/*" // for git, but not for doublestar, this excludes the directory itself
	}
	p.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(text, "/"))
	p.literal = !strings.ContainsAny(p.glob, `*?[\`)
	return p
}

func (p pattern) match(name string) bool {
	if !p.anchored {
		name = path.Base(name)
	}
	if p.literal {
		return name == p.glob
	}
	return doublestar.MatchUnvalidated(p.glob, name)
}

func parseIgnore(line string) (pattern, bool) { return newPattern(line), true }

// parseAttributes keeps only the lines that say who wrote a file.
func parseAttributes(line string) (pattern, bool) {
	glob, rest := strings.Fields(line)[0], line
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		glob, rest, _ = strings.Cut(quoted, `"`)
	}
	p := newPattern(glob)
	p.attrs = strings.Fields(strings.TrimPrefix(rest, glob))
	return p, !p.dirOnly && strings.Contains(line, "linguist-")
}

// A patternSet holds the files of one name, by directory.
type patternSet map[string][]pattern

// A lineParser reads one line of such a file, and reports whether to keep it.
type lineParser func(line string) (pattern, bool)

func (t *Tree) patterns(ctx context.Context, filename string, parse lineParser) (patternSet, error) {
	return Once(t, filename, func() (patternSet, error) {
		set := patternSet{}
		for _, f := range t.files {
			if !f.Regular() || path.Base(f.Path) != filename {
				continue
			}
			text, err := t.ReadText(ctx, f.Path)
			if err != nil && !Unreadable(err) {
				return nil, err
			}
			for line := range strings.Lines(string(text)) {
				line = strings.TrimSpace(line)
				if line == "" || line[0] == '#' {
					continue
				}
				if p, ok := parse(line); ok {
					set[path.Dir(f.Path)] = append(set[path.Dir(f.Path)], p)
				}
			}
		}
		return set, nil
	})
}

// deciding returns the pattern with the last word on a path, among those that apply.
func (s patternSet) deciding(name string, applies func(pattern) bool) (pattern, bool) {
	for dir := name; dir != "." && len(s) > 0; {
		dir = dirOf(dir)
		for _, p := range slices.Backward(s[dir]) {
			if p.match(strings.TrimPrefix(name, dir+"/")) && applies(p) {
				return p, true
			}
		}
	}
	return pattern{}, false
}

// Ignored reports whether the tree's .gitignore files cover a path from the
// root, be it a file or a directory. The user's private rules play no part.
func (t *Tree) Ignored(ctx context.Context, name string) (bool, error) {
	set, err := t.patterns(ctx, ".gitignore", parseIgnore)
	// A name with an extension is taken for a file, lest "!*/" bring it back.
	for isDir := path.Ext(name) == ""; name != "." && name != "/"; name, isDir = path.Dir(name), true {
		if p, ok := set.deciding(name, func(p pattern) bool { return isDir || !p.dirOnly }); ok && !p.negated {
			return true, err
		}
	}
	return false, err
}

// attribute returns the state of a boolean attribute, and whether it has one.
func (s patternSet) attribute(name, attr string) (on, given bool) {
	state := func(p pattern) string {
		for _, a := range slices.Backward(p.attrs) {
			if key, _, _ := strings.Cut(strings.TrimLeft(a, "-!"), "="); key == attr {
				return a
			}
		}
		return ""
	}
	p, ok := s.deciding(name, func(p pattern) bool { return state(p) != "" })
	return state(p) == attr || state(p) == attr+"=true", ok && state(p) != "!"+attr
}
