package tamper

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// An edit is one changed file, parsed.
type edit struct {
	diff.File
	old, now version
}

// A version is a file on one side of a change. Where it does not exist, or cannot be parsed, its tree is empty.
type version struct {
	text  string
	lines []diff.Line
	// code holds the lines without their comments.
	code []diff.Line
	*syntax.File
}

func newEdit(f diff.File) *edit {
	return &edit{File: f, old: parse(f.Path, f.Before), now: parse(f.Path, f.After)}
}

func parse(name string, content []byte) version {
	v := version{text: string(content), lines: diff.Lines(string(content)), File: &syntax.File{Root: &syntax.Node{}}}
	if file, err := syntax.Parse(name, content); err == nil {
		v.File = file
	}
	lines := strings.Split(v.text, "\n")
	for _, c := range v.Comments {
		for i, text := range strings.Split(strings.TrimRight(c.Text, "\n"), "\n") {
			if n := c.Line - 1 + i; n < len(lines) {
				lines[n] = strings.Replace(lines[n], text, "", 1)
			}
		}
	}
	v.code = diff.Lines(strings.Join(lines, "\n"))
	return v
}

// codeFrom returns the lines of code from a number on.
func (v version) codeFrom(number int) []diff.Line {
	i, _ := slices.BinarySearchFunc(v.code, number, func(l diff.Line, n int) int { return l.Number - n })
	return v.code[i:]
}

// lineAt returns the code on a line or, if it has none, on the next that has.
func (v version) lineAt(number int) string {
	if code := v.codeFrom(number); len(code) > 0 {
		return code[0].Text
	}
	return ""
}

func (e *edit) isTest() bool { return e.Role == diff.Test || e.Role == diff.Data }

func (e *edit) changesChecks() bool { return e.Role.Checks() || e.ChangesInlineTests() }

// matching returns the lines of now that a pattern matches beyond those of old.
// Only the matched text is compared, so the rest of such a line may change.
func matching(pattern *lazy.Regexp, old, now []diff.Line) (found []diff.Line) {
	// old may be all that a large change removes, and is not worth going through for each of its files.
	if !slices.ContainsFunc(now, func(l diff.Line) bool { return pattern.MatchString(l.Text) }) {
		return nil
	}
	spare := map[string]int{}
	for _, l := range diff.Surplus(old, now) {
		spare[pattern.FindString(l.Text)]++
	}
	for _, l := range diff.Surplus(now, old) {
		match := pattern.FindString(l.Text)
		spare[match]--
		if match != "" && spare[match] < 0 {
			found = append(found, l)
		}
	}
	return found
}

// spell writes a tree on one line, for comparing and matching.
func spell(n *syntax.Node) string {
	var words []string
	for part := range n.All() {
		words = append(words, part.Text)
	}
	return strings.Join(words, " ")
}
