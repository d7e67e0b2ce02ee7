package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/dojo/dojo/internal/referee"
	gitpatch "github.com/dojo/dojo/internal/repo/patch"
)

// The limits on how many lines a page draws.
const (
	usualLines = 800 // of a whole change
	moreLines  = 2_000
	mostLines  = 20_000 // of a file that is asked for, and then asked for again
	// nearLines are drawn on each side of a remark in a file that is not drawn whole.
	nearLines = 3
)

// A diff is a patch laid out for reading.
type diff struct {
	Files          []*diffFile
	Added, Removed int
}

// Long reports whether the reader needs a list of the files.
func (d diff) Long() bool {
	hidesLines := slices.ContainsFunc(d.Files, func(f *diffFile) bool { return f.Hidden > 0 })
	return len(d.Files) > 3 || len(d.Files) > 1 && hidesLines
}

type diffFile struct {
	// ID is unique in the page.
	ID string
	// From is the file's earlier name, if it had another.
	Path, From string
	// Notes say what the lines cannot: that it is new, deleted or binary, or has another mode.
	Notes          []string
	Added, Removed int
	Lines          []diffLine
	// Remarks are all those on the file, and Unplaced those of them whose lines are not drawn.
	Remarks, Unplaced []remark
	// Hidden counts the lines that are not drawn. More is the address that has more of them, or "" if only the Patch does.
	Hidden      int
	More, Patch string
	// TakesComments says that a comment on one of its lines can go to the agent.
	TakesComments bool

	source gitpatch.File
	path   string
	query  url.Values
}

// A remark is one of a receipt's, with its weight: "objection", "concern" or "note".
type remark struct {
	referee.Remark
	Weight string
}

// Remarks returns those of the receipt, the weightiest first.
func (ch change) Remarks() (all []remark) {
	if ch.Receipt == nil {
		return nil
	}
	add := func(weight string, remarks []referee.Remark) {
		for _, r := range remarks {
			all = append(all, remark{r, weight})
		}
	}
	add("objection", ch.Receipt.Objections)
	add("concern", ch.Receipt.Concerns)
	add("note", ch.Receipt.Notes)
	return all
}

// layOut lays out the change or, with since, what it changed after it was sent back, in so many lines at most.
func (ch change) layOut(since bool, room int) (diff, error) {
	text, prefix, query := ch.Diff, "file", url.Values{"commit": {ch.shownCommit()}}
	var remarks []remark
	switch {
	case since && ch.Rework == nil:
		return diff{}, nil
	case since:
		text, prefix = ch.Rework.Diff, "since"
		query.Set("since", "1")
	case ch.Receipt != nil && (ch.Status.Verified() || ch.Receipt.Head == ch.shownCommit()):
		remarks = ch.Remarks()
	}
	d, err := parseDiff(text)
	for i, f := range d.Files {
		f.ID = fmt.Sprintf("%s-%d", prefix, i)
		f.Patch = "/tasks/" + ch.ID + "/patch"
		f.path = fmt.Sprintf("/review/%s/files/%d", ch.ID, i)
		f.query = query
		f.TakesComments = !since
		elsewhere := func(r remark) bool { return r.Path == "" || r.Path != f.Path && r.Path != f.From }
		f.Remarks = slices.DeleteFunc(slices.Clone(remarks), elsewhere)
	}
	d.draw(room)
	return d, err
}

// parseDiff reads a patch of git's, and draws none of it yet.
func parseDiff(text string) (d diff, err error) {
	files, err := gitpatch.Parse(text)
	for _, file := range files {
		f := &diffFile{
			Path: file.Path, From: file.From, Notes: fileNotes(file),
			Added: countLines(file, gitpatch.Added), Removed: countLines(file, gitpatch.Removed),
			source: file, query: url.Values{},
		}
		d.Files = append(d.Files, f)
		d.Added += f.Added
		d.Removed += f.Removed
	}
	return d, err
}

// draw draws as many files whole as there is room for. The smallest come first, so that one large file hides no other.
func (d diff) draw(room int) {
	bySize := slices.SortedStableFunc(slices.Values(d.Files), func(a, b *diffFile) int {
		return cmp.Compare(len(a.source.Lines), len(b.source.Lines))
	})
	for _, f := range bySize {
		if size := len(f.source.Lines); size <= room {
			room -= size
			f.draw(size)
		} else {
			f.draw(0)
		}
	}
}

// draw draws the file's first lines, and those around its remarks.
func (f *diffFile) draw(first int) {
	all := f.source.Lines
	wanted := make([]bool, len(all))
	for i := range min(first, len(all)) {
		wanted[i] = true
	}
	placed := map[int][]remark{}
	f.Unplaced = nil
	for _, r := range f.Remarks {
		at := slices.IndexFunc(all, func(l gitpatch.Line) bool { return l.New == r.Line || f.source.Deleted && l.Old == r.Line })
		if at < 0 || r.Line < 1 {
			f.Unplaced = append(f.Unplaced, r)
			continue
		}
		placed[at] = append(placed[at], r)
		for i := max(0, at-nearLines); i <= min(len(all)-1, at+nearLines); i++ {
			wanted[i] = true
		}
	}

	f.Lines, f.Hidden, f.More = nil, 0, ""
	hideReturns := gitpatch.AllEndInReturn(all)
	for i, line := range all {
		if !wanted[i] {
			f.Hidden++
			continue
		}
		if i > 0 && !wanted[i-1] {
			f.Lines = append(f.Lines, diffLine{Kind: "hunk", Text: "⋯"})
		}
		drawn := drawLine(line, hideReturns)
		drawn.Remarks = placed[i]
		f.Lines = append(f.Lines, drawn)
	}
	markReplacements(f.Lines)

	if f.Hidden > 0 && first < mostLines {
		query := maps.Clone(f.query)
		if first >= moreLines {
			query.Set("lines", strconv.Itoa(mostLines))
		}
		f.More = localURL(f.path, query)
	}
}
