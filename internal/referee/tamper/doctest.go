package tamper

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/referee/testdiff"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	docMarker   = lazy.New(`^//[/!]\s*(?:# )?`)
	docDisabled = lazy.New("^//[/!]\\s*```.*\\b(?:ignore|no_run|should_panic|compile_fail)|doctest: *\\+(?:SKIP|ELLIPSIS|IGNORE)")
	identifier  = lazy.New(`[A-Za-z_]\w*`)
)

// doctests guards the examples in comments and documents that a runner may take for tests.
func (r *review) doctests(files []diff.File) {
	var now []diff.Line
	shapes := map[string][]string{}
	for _, e := range r.edits {
		for _, l := range r.doctestLines(e.Path, e.now) {
			now = append(now, l)
			shape := identifier.ReplaceAllString(l.Text, "")
			shapes[shape] = append(shapes[shape], l.Text)
		}
	}
	for _, e := range r.edits {
		old := r.doctestLines(e.Path, e.old)
		lost := diff.Surplus(old, now)
		if len(lost) > 0 {
			follows := testdiff.Follows(files)
			lost = slices.DeleteFunc(lost, func(l diff.Line) bool {
				return slices.ContainsFunc(shapes[identifier.ReplaceAllString(l.Text, "")], func(text string) bool {
					return slices.EqualFunc(identifier.FindAllString(l.Text, -1), identifier.FindAllString(text, -1), follows)
				})
			})
		}
		for i, l := range lost {
			if i == 0 || l.Number > lost[i-1].Number+1 {
				message := "the doctest no longer has " + diff.Clip(l.Text)
				concern := referee.Remark{Kind: referee.TestEdited, Path: e.Path, Line: l.Number, Message: message, Cause: l.Text}
				r.concerns = append(r.concerns, concern)
			}
		}
		if len(old) == 0 || len(r.doctestLines(e.Path, e.now)) > len(old) {
			continue
		}
		for _, l := range matching(docDisabled, e.old.lines, e.now.lines) {
			message := diff.Clip(l.Text) + " keeps a doctest from failing"
			r.objections = append(r.objections, referee.Remark{Kind: referee.TestSilenced, Path: e.Path, Line: l.Number, Message: message})
		}
	}
}

// doctestLines returns the lines of a file's doctests that expect something.
// Those of a document count only where a command names the file, or doctests.
func (r *review) doctestLines(name string, v version) (lines []diff.Line) {
	rust := syntax.DialectOf(name) == syntax.Rust
	commands := strings.Join(slices.Concat(r.Verify.Commands, r.Verify.DocsCommands, r.Options.Acceptance), " ")
	isRun := tree.IsProse(name) && (strings.Contains(commands, "doctest") || strings.Contains(commands, name))
	if !rust && !isRun && syntax.DialectOf(name) != syntax.Python {
		return nil
	}
	inside, previous := false, 0
	for _, l := range v.lines {
		text := docMarker.ReplaceAllString(l.Text, "")
		switch {
		case !rust:
			ends := strings.HasSuffix(text, `"""`) || strings.HasPrefix(text, "```")
			inside = strings.HasPrefix(text, ">>>") || inside && l.Number == previous+1 && !ends
		case text == l.Text:
			inside = false
		case strings.HasPrefix(text, "```"):
			inside = !inside && !strings.Contains(text, "text")
		}
		previous = l.Number
		if inside && (!rust || strings.HasPrefix(text, "assert")) {
			lines = append(lines, diff.Line{Number: l.Number, Text: text})
		}
	}
	return lines
}
