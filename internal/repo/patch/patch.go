// Package patch reads the patches that git writes.
//
// The parser is go-gitdiff, which keeps what a patch means but not how it was
// written. This package pairs its result with the patch's own lines, so that
// a caller can show them exactly as git wrote them.
package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// A Patch is the changes to some files, in git's order.
type Patch []File

// A File is the change to one file. One that changes its type, as to a symbolic link, is deleted and then created.
type File struct {
	// Path is the file's name after the change, or before it if the file is deleted.
	Path string
	// From is the earlier name of a file that is renamed.
	From string
	// Mode is set for a file that is created or has a new mode. It is in octal, as git writes it.
	Mode string

	Created, Deleted, Binary bool

	// Header holds the lines before the first hunk, as git wrote them, without their line feeds.
	Header []string
	// Lines holds every line from the first hunk on.
	Lines []Line
}

// A Kind says what part a line has in a hunk.
type Kind int

// The kinds of line.
const (
	Hunk      Kind = iota // starts a hunk: "@@ -1,2 +1,3 @@"
	Context               // is in the file before and after
	Added                 // is in the file only after
	Removed               // is in the file only before
	NoNewline             // says that the line above it ends the file without a line feed
)

// A Line is one line of a hunk.
type Line struct {
	Kind Kind
	// Raw is the line as git wrote it, without the line feed. A carriage return stays.
	Raw string
	// Old and New are its numbers in the file before and after, or 0 on a side that lacks it.
	Old, New int
}

// Text returns the line as the file has it, without git's sign. For a line that is not the file's, it is Raw.
func (l Line) Text() string {
	// With diff.suppressBlankEmpty, an empty line of context has no sign.
	if l.Kind == Hunk || l.Kind == NoNewline || l.Raw == "" {
		return l.Raw
	}
	return l.Raw[1:]
}

// AllEndInReturn reports whether a file's lines all have Windows line ends, which then tell a reader nothing.
func AllEndInReturn(lines []Line) bool { return !slices.ContainsFunc(lines, lacksReturn) }

// lacksReturn reports whether a line is one of the file's own, and does not end in a carriage return.
func lacksReturn(line Line) bool {
	return line.Kind != Hunk && line.Kind != NoNewline && !strings.HasSuffix(line.Raw, "\r")
}

// Parse reads what `git diff-tree --patch` prints for two commits. A patch that stops within a hunk is an error.
func Parse(text string) (Patch, error) {
	// go-gitdiff misses the closing quote of a name that ends in a backslash, unless that is written in octal.
	// The lines of files are taken from text, so they keep their backslashes.
	parsed, _, err := gitdiff.Parse(strings.NewReader(strings.ReplaceAll(text, `\\`, `\134`)))
	if err != nil {
		return nil, fmt.Errorf("cannot read the patch: %w", err)
	}
	source := cursor{text}
	var p Patch
	for _, f := range parsed {
		file := describe(f)
		file.Header = source.header()
		for _, fragment := range f.TextFragments {
			file.Lines = append(file.Lines, source.hunk(fragment)...)
		}
		p = append(p, file)
	}
	if source.rest != "" {
		return nil, fmt.Errorf("cannot read the patch: %.80q is no part of a file's change", source.next())
	}
	return p, nil
}

func describe(f *gitdiff.File) File {
	file := File{Path: cmp.Or(f.NewName, f.OldName), Created: f.IsNew, Deleted: f.IsDelete, Binary: f.IsBinary}
	if f.IsRename {
		file.From = f.OldName
	}
	if f.NewMode != 0 {
		file.Mode = fmt.Sprintf("%06o", uint32(f.NewMode))
	}
	return file
}

// A cursor takes a patch's lines in step with what go-gitdiff made of them.
type cursor struct{ rest string }

func (c *cursor) next() (line string) {
	line, c.rest, _ = strings.Cut(c.rest, "\n")
	return line
}

func (c *cursor) at(prefix string) bool { return strings.HasPrefix(c.rest, prefix) }

// header takes the lines up to a file's first hunk or, if it has none, up to the next file.
func (c *cursor) header() []string {
	lines := []string{c.next()}
	for c.rest != "" && !c.at("@@ -") && !c.at("diff --git ") {
		lines = append(lines, c.next())
	}
	return lines
}

// hunk takes the lines of a fragment, and numbers them.
func (c *cursor) hunk(fragment *gitdiff.TextFragment) []Line {
	lines := []Line{{Kind: Hunk, Raw: c.next()}}
	oldNumber, newNumber := int(fragment.OldPosition), int(fragment.NewPosition)
	for _, parsed := range fragment.Lines {
		switch parsed.Op {
		case gitdiff.OpContext:
			lines = append(lines, Line{Kind: Context, Raw: c.next(), Old: oldNumber, New: newNumber})
			oldNumber++
			newNumber++
		case gitdiff.OpAdd:
			lines = append(lines, Line{Kind: Added, Raw: c.next(), New: newNumber})
			newNumber++
		case gitdiff.OpDelete:
			lines = append(lines, Line{Kind: Removed, Raw: c.next(), Old: oldNumber})
			oldNumber++
		}
		if c.at(`\`) {
			lines = append(lines, Line{Kind: NoNewline, Raw: c.next()})
		}
	}
	return lines
}
