package report

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Titles returns the names by which a test's source may know it, from the outermost group inward.
func (t Test) Titles() (titles []string) {
	for part := range strings.SplitSeq(t.Name, separator) {
		titles = append(titles, part)
		if i := strings.IndexAny(part, "[(/"); i > 0 {
			part = part[:i]
		}
		if !strings.Contains(part, " ") {
			titles = append(titles, strings.FieldsFunc(part, func(r rune) bool { return r == '.' || r == ':' })...)
		}
	}
	return slices.Compact(titles)
}

// DeclaredAt returns the first line on which the innermost of a test's titles is quoted or has parameters, or 0.
func (t Test) DeclaredAt(content []byte) int {
	for _, title := range slices.Backward(t.Titles()) {
		for _, after := range []string{"(", `"`, "'", "`", ","} {
			if i := bytes.Index(content, []byte(title+after)); i >= 0 {
				return 1 + bytes.Count(content[:i], []byte("\n"))
			}
		}
	}
	return 0
}

// MayBeIn reports whether the test may be written in a file, going by the unit that its runner gave.
func (t Test) MayBeIn(name string) bool {
	switch path.Ext(name) {
	case ".go":
		return path.Dir(name) == path.Clean(t.Unit)
	case ".rs":
		return true
	}
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	isReport := slices.Contains([]string{".xml", ".tap"}, path.Ext(t.Unit))
	return t.Unit == "" || isReport || strings.Contains(t.Unit+" "+t.Name, stem)
}

// NamedIn reports whether a text has the test's own name.
func (t Test) NamedIn(text string) bool {
	titles := t.Titles()
	own := titles[len(titles)-1]
	if strings.Contains(own, " ") {
		return strings.Contains(text, own)
	}
	looksLikeAName := strings.Contains(strings.ToLower(own), "test") || strings.Contains(own, "_")
	return looksLikeAName && slices.Contains(Identifiers(text), own)
}

// Identifiers splits what a runner or a person wrote into runs of letters, digits and underscores.
func Identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Holds reports whether another test is a part of this one, as a subtest is.
func (t Test) Holds(other Test) bool {
	rest, within := strings.CutPrefix(other.Name, t.Name)
	return t.Name != "" && t.Unit == other.Unit && within && (strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, separator))
}

// FromID returns as much of a test as its id tells.
func FromID(id string) Test {
	unit, name, found := strings.Cut(id, separator)
	if !found {
		return Test{Name: id}
	}
	return Test{Unit: unit, Name: name}
}
