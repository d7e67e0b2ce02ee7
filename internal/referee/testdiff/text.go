package testdiff

import (
	"bytes"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// skipLine matches a line that keeps tests from running in one of the common frameworks.
var skipLine = lazy.New(`(?i)^(?:(?:\w+\.)*(?:skip\w*|pending|x(?:it|describe|test|context)|omit|GTEST_SKIP)\b(?:$|[ (]["'(]?[^=])` +
	`|(?:return|exit)(?: 0|\(0\))?;?$|__END__|=begin|#if 0|/\*$|if \(?false)` +
	`|^[@\[#]+(?:\w+\.)*(?:Ignore|Disabled|skip|xfail|tag :skip)|\.(?:skip|only|todo)\b|markTest(?:Skipped|Incomplete)|XCTSkip` +
	`|\b(?:skip|disabled)"?\s*[:=]\s*(?:true|["'])`)

// compareText remarks on a file that has no syntax tree to compare. why says what it is.
func (c *comparer) compareText(f diff.File, all []diff.File, why string) {
	if !f.Old.Exists() {
		c.adds = true
		return
	}
	if f.CommentsOnly || f.Old.Object == f.New.Object {
		return
	}
	edit := Edit{Path: f.Path, Line: 1, Cause: f.Digest()}
	added := f.Added()
	skip := slices.IndexFunc(added, func(l diff.Line) bool { return skipLine.MatchString(l.Text) })
	lost, loses := firstLost(f)
	switch {
	case !f.New.Exists() && isMoved(f, all):
		edit.Fate, edit.Message = Moved, "the file is moved, and nothing shows that it is still used; "+why
	case !f.New.Exists() && f.Role == diff.Test:
		edit.Message = "the file is deleted, with any tests in it"
		c.unreadAndDeleted = append(c.unreadAndDeleted, len(c.Edits))
	case !f.New.Exists():
		edit.Message = "the file is deleted; " + why
	case f.Unread || bytes.ContainsRune(f.Before, 0):
		edit.Message = "the file is changed; " + why
	case loses:
		edit.Line, edit.Message = lost.Number, diff.Clip(lost.Text)+" is removed or changed; "+why
	case skip >= 0:
		edit.Line, edit.Message = added[skip].Number, diff.Clip(added[skip].Text)+" may keep tests from running; "+why
	default:
		edit.Fate, edit.Line = Extended, f.FirstDifference()
		edit.Message = "lines are added, and no run shows that they hide nothing; " + why
	}
	c.adds = c.adds || len(added) > 0
	c.Edits = append(c.Edits, edit)
}

// firstLost returns the first of a file's old lines that is not still there, in order.
func firstLost(f diff.File) (line diff.Line, found bool) {
	if gone := f.Removed(); len(gone) > 0 {
		return gone[0], true
	}
	old := diff.Lines(string(f.Before))
	for _, l := range diff.Lines(string(f.After)) {
		if len(old) > 0 && old[0].Text == l.Text {
			old = old[1:]
		}
	}
	if len(old) > 0 {
		return old[0], true
	}
	return diff.Line{}, false
}

// isMoved reports whether a deleted file turns up intact, as the same kind of file.
func isMoved(f diff.File, all []diff.File) bool {
	return slices.ContainsFunc(all, func(to diff.File) bool {
		return !to.Old.Exists() && to.New.Object == f.Old.Object && to.Role == f.Role && path.Ext(to.Path) == path.Ext(f.Path)
	})
}
