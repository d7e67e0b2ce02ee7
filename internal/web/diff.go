package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/repo/git"
	gitpatch "github.com/dojo/dojo/internal/repo/patch"
	"github.com/dojo/dojo/internal/sys/display"
)

// The limits on what a page draws of a diff.
const (
	usualLines = 800
	mostLines  = 20_000  // when the whole is asked for
	longLine   = 4 << 10 // in bytes
)

// A diff is a patch laid out for reading.
type diff struct {
	Files          []*diffFile
	Added, Removed int
	// Cut counts the lines that are not drawn, and Whole says that no more can be.
	Cut   int
	Whole bool
}

type diffFile struct {
	// From is the file's earlier name, if it had another.
	Path, From string
	// Notes say what the lines cannot: that it is new, deleted or binary, or has another mode.
	Notes          []string
	Added, Removed int
	Lines          []diffLine
}

type diffLine struct {
	// Kind is "add", "del", "same" or "hunk".
	Kind string
	// Old and New are its numbers, or 0 on the side that lacks it.
	Old, New int
	// The text is in three parts, of which Changed is what differs from the line that it replaces.
	Text, Changed, Tail string
}

// parseDiff lays out a patch of git's. Lines past the limit are counted, but not drawn.
func parseDiff(text string, whole bool) (diff, error) {
	files, err := gitpatch.Parse(text)
	if err != nil {
		return diff{}, err
	}
	d := diff{Whole: whole}
	room := usualLines
	if whole {
		room = mostLines
	}
	for _, file := range files {
		drawn := min(room, len(file.Lines))
		room -= drawn
		laidOut := &diffFile{
			Path:    file.Path,
			From:    file.From,
			Notes:   fileNotes(file),
			Added:   countLines(file, gitpatch.Added),
			Removed: countLines(file, gitpatch.Removed),
			Lines:   drawLines(file.Lines[:drawn]),
		}
		d.Files = append(d.Files, laidOut)
		d.Added += laidOut.Added
		d.Removed += laidOut.Removed
		d.Cut += len(file.Lines) - drawn
	}
	return d, nil
}

func countLines(file gitpatch.File, kind gitpatch.Kind) (n int) {
	for _, line := range file.Lines {
		if line.Kind == kind {
			n++
		}
	}
	return n
}

func fileNotes(file gitpatch.File) (notes []string) {
	kinds := map[string]string{
		git.ModeFile:       "file",
		git.ModeExecutable: "executable",
		git.ModeSymlink:    "symbolic link",
		git.ModeSubmodule:  "submodule",
	}
	switch {
	case file.Created:
		notes = append(notes, "new "+cmp.Or(kinds[file.Mode], file.Mode))
	case file.Deleted:
		notes = append(notes, "deleted")
	case file.Mode != "":
		notes = append(notes, "mode "+file.Mode)
	}
	if file.From != "" {
		notes = append(notes, "renamed")
	}
	if file.Binary {
		notes = append(notes, "binary")
	}
	return notes
}

// drawLines makes each line safe to draw, and marks what changed within it.
func drawLines(lines []gitpatch.Line) (drawn []diffLine) {
	// Carriage returns are shown only if some lines lack them.
	hideReturns := !slices.ContainsFunc(lines, lacksReturn)
	for _, line := range lines {
		kind, text := "hunk", line.Text()
		switch line.Kind {
		case gitpatch.Hunk:
		case gitpatch.NoNewline:
			text = "No line break at the end of the file"
		case gitpatch.Context:
			kind = "same"
		case gitpatch.Added:
			kind = "add"
		case gitpatch.Removed:
			kind = "del"
		}
		if hideReturns {
			text = strings.TrimSuffix(text, "\r")
		}
		if over := len(text) - longLine; over > 0 {
			text = text[:longLine] + fmt.Sprintf("⟨%s more bytes, which the patch has⟩", display.Grouped(over))
		}
		drawn = append(drawn, diffLine{Kind: kind, Old: line.Old, New: line.New, Text: display.Spell(text)})
	}
	markReplacements(drawn)
	return drawn
}

// lacksReturn reports whether a line is one of the file's own, and does not end in a carriage return.
func lacksReturn(line gitpatch.Line) bool {
	return line.Kind != gitpatch.Hunk && line.Kind != gitpatch.NoNewline && !strings.HasSuffix(line.Raw, "\r")
}

// markReplacements marks the changed words wherever some removed lines are followed by as many added ones.
func markReplacements(lines []diffLine) {
	run := func(from int, kind string) (n int) {
		for from+n < len(lines) && lines[from+n].Kind == kind {
			n++
		}
		return n
	}
	for i := 0; i < len(lines); i++ {
		removed := run(i, "del")
		if removed > 0 && run(i+removed, "add") == removed {
			for k := i; k < i+removed; k++ {
				mark(&lines[k], &lines[k+removed])
			}
		}
		i += removed
	}
}

// mark sets apart the words between the start and the end that two lines share.
func mark(before, after *diffLine) {
	a, b := []rune(before.Text), []rune(after.Text)
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head > 0 && inWord(a[head-1]) {
		head--
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && inWord(a[len(a)-tail]) {
		tail--
	}
	if strings.TrimSpace(string(a[:head])+string(a[len(a)-tail:])) == "" {
		return // they have nothing in common
	}
	for line, text := range map[*diffLine][]rune{before: a, after: b} {
		end := len(text) - tail
		line.Text, line.Changed, line.Tail = string(text[:head]), string(text[head:end]), string(text[end:])
	}
}
