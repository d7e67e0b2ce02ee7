package tamper

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	docMarker   = lazy.New(`^//[/!]\s*(?:# )?`)
	docDisabled = lazy.New("^//[/!]\\s*```.*\\b(?:ignore|no_run|should_panic|compile_fail)|doctest: *\\+(?:SKIP|ELLIPSIS|IGNORE)")
	identifier  = lazy.New(`[A-Za-z_]\w*`)
)

// compareDoctests guards the examples in documentation that run as tests. Cargo
// always runs them, and Python does when a command says so.
func (r *review) compareDoctests(e *edit) {
	old := r.doctests(e.path, e.old)
	if len(old) == 0 {
		return
	}
	var now []line
	for _, other := range r.edits {
		now = append(now, r.doctests(other.path, other.now)...)
	}
	for _, l := range surplus(old, now) {
		follows := func(n line) bool {
			return identifier.ReplaceAllString(l.text, "") == identifier.ReplaceAllString(n.text, "") &&
				slices.EqualFunc(identifier.FindAllString(l.text, -1), identifier.FindAllString(n.text, -1), r.api.Follows)
		}
		if !slices.ContainsFunc(now, follows) {
			r.changed(e.path, l.number, "the doctest no longer has %s", clip(l.text))
		}
	}
	if len(r.doctests(e.path, e.now)) <= len(old) {
		for _, l := range matching(docDisabled, e.old.lines(), e.now.lines()) {
			r.refuse(e.path, l.number, "%s keeps a doctest from failing", clip(l.text))
		}
	}
}

// doctests returns the lines of a file's doctests that expect something.
func (r *review) doctests(name string, v version) (lines []line) {
	rust := syntax.DialectOf(name) == syntax.Rust
	if !rust && (!strings.Contains(r.runner, "doctest") || syntax.DialectOf(name) != syntax.Python && !tree.IsProse(name)) {
		return nil
	}
	inside, previous := false, 0
	for _, l := range v.lines() {
		text := docMarker.ReplaceAllString(l.text, "")
		switch {
		case !rust:
			inside = strings.HasPrefix(text, ">>>") || inside && l.number == previous+1 && !strings.HasSuffix(text, `"""`) && !strings.HasPrefix(text, "```")
		case text == l.text:
			inside = false
		case strings.HasPrefix(text, "```"):
			inside = !inside && !strings.Contains(text, "text")
		}
		if previous = l.number; inside && (!rust || strings.HasPrefix(text, "assert")) {
			lines = append(lines, line{l.number, text})
		}
	}
	return lines
}
