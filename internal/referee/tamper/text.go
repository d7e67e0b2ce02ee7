package tamper

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// recorded matches the paths of files that hold a test's expected output.
	recorded = lazy.New(`(?i)(?:^|[/._-])(?:goldens?|expected|want|baselines?|snap|snapshots?|approved)(?:$|[/._-])|\.(?:out|stdout|stderr)$`)
	// housekeeping matches the files among tests that no test reads.
	housekeeping = lazy.New(`(?:^|/)(?:\.[^/]+|package(?:-lock)?\.json|[^/]*\.lock|[^/]*-lock\.yaml|go\.(?:mod|sum)|requirements[^/]*|tsconfig[^/]*|pyproject\.toml|Cargo\.toml|pom\.xml|LICENSE[^/]*)$`)
	// skipping matches a line that keeps tests from running in one of the common frameworks.
	skipping = lazy.New(`(?i)^(?:(?:\w+\.)*(?:skip\w*|pending|x(?:it|describe|test|context)|omit|GTEST_SKIP)\b(?:$|[ (]["'(]?[^=])|(?:return|exit)(?: 0|\(0\))?;?$|__END__|=begin|#if 0|/\*$|if \(?false)` +
		`|^[@\[#]+(?:\w+\.)*(?:Ignore|Disabled|skip|xfail|tag :skip)|\.(?:skip|only|todo)\b|markTest(?:Skipped|Incomplete)|XCTSkip|\b(?:skip|disabled)"?\s*[:=]\s*(?:true|["'])`)
)

// isData reports whether a file is something that tests read, rather than run.
func (e *edit) isData() bool {
	if tree.IsFixture(e.path) {
		return true
	}
	code := syntax.Known(e.path) && !slices.Contains([]string{".toml", ".yml", ".yaml"}, path.Ext(e.path))
	return !code && (e.test || recorded.MatchString(e.path)) && !tree.IsProse(e.path) && !housekeeping.MatchString(e.path)
}

// compareText guards what has no syntax tree to compare: tests' data, and tests that cannot be parsed.
func (r *review) compareText(e *edit) {
	data := e.isData()
	opaque := e.unread != nil && (e.test && !tree.IsProse(e.path) && !housekeeping.MatchString(e.path) || hasInlineTests(e.path, e.old.text))
	if !e.Old.Exists() || !data && !opaque || e.Old.Object == e.New.Object || moved(e, r.edits) {
		return
	}
	if e.New.Exists() && e.old.text != "" && syntax.SameCode(e.path, []byte(e.old.text), []byte(e.now.text)) {
		return
	}
	why := "tests read this file"
	if !data {
		why = fmt.Sprintf("this test file can only be added to, because %v", e.unread)
	}
	switch lost := e.lost(); {
	case !e.New.Exists():
		r.changed(e.path, 1, "the file is deleted; %s", why)
	case errors.Is(e.unread, errNotRead), strings.ContainsRune(e.old.text, 0):
		r.changed(e.path, 1, "the file is changed; %s", why)
	case len(lost) > 0:
		for _, l := range lost {
			r.changed(e.path, l.number, "%s is removed or changed; %s", clip(l.text), why)
		}
	case data && recorded.MatchString(e.path) && !keepsEntries(e):
		r.changed(e.path, firstDifference(e.old.text, e.now.text), "the expected output is changed; make the code produce the old one")
	}
	for _, l := range e.added() {
		if skipping.MatchString(l.text) && !recorded.MatchString(e.path) {
			r.refuse(e.path, l.number, "%s may keep existing tests from running; put a new test that needs it in a new file", clip(l.text))
		}
	}
}

func hasInlineTests(name, text string) bool {
	return syntax.DialectOf(name) == syntax.Rust && (strings.Contains(text, "test]") || strings.Contains(text, "(test)"))
}

// lost returns the first of each run of old lines that are not still there, in order.
func (e *edit) lost() (lost []line) {
	now, running := e.now.lines(), false
	for _, l := range e.old.lines() {
		i := slices.IndexFunc(now, func(n line) bool { return n.text == l.text })
		if i < 0 && !running {
			lost = append(lost, l)
		}
		now, running = now[i+1:], i < 0
	}
	// Matching greedily blames later lines too when an early one recurs.
	if gone := e.removed(); len(gone) > 0 && len(lost) > len(gone) {
		return gone
	}
	return lost
}

// moved reports whether a deleted file turns up intact, as the same kind of file, among the tests.
func moved(e *edit, edits []*edit) bool {
	return !e.New.Exists() && slices.ContainsFunc(edits, func(to *edit) bool {
		return !to.Old.Exists() && to.New.Object == e.Old.Object && to.test && to.isData() == e.isData() && path.Ext(to.path) == path.Ext(e.path)
	})
}

// keepsEntries reports whether a file of many snapshots still has each of them, once.
func keepsEntries(e *edit) bool {
	entry := lazy.New(`(?m)^(?:exports\[|# name: )`)
	old, now := entry.Split(e.old.text, -1), entry.Split(e.now.text, -1)
	return len(old) > 1 && !slices.ContainsFunc(old, func(text string) bool {
		return !slices.ContainsFunc(now, func(kept string) bool { return strings.TrimSpace(kept) == strings.TrimSpace(text) })
	})
}

func firstDifference(a, b string) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	return strings.Count(a[:i], "\n") + 1
}
