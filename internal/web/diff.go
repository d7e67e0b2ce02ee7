package web

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/repo/git"
	gitpatch "github.com/dojo/dojo/internal/repo/patch"
	"github.com/dojo/dojo/internal/sys/display"
)

// longLine is how much of a line is drawn, in bytes.
const longLine = 4 << 10

type diffLine struct {
	// Kind is "add", "del", "same" or "hunk".
	Kind string
	// Old and New are its numbers, or 0 on the side that lacks it.
	Old, New int
	// The text is in three parts, of which Changed is what differs from the line that it replaces.
	Text, Changed, Tail string
	Remarks             []remark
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

// drawLine makes a line safe to draw. Carriage returns are hidden in a file where every line has one.
func drawLine(line gitpatch.Line, hideReturn bool) diffLine {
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
	if hideReturn {
		text = strings.TrimSuffix(text, "\r")
	}
	if over := len(text) - longLine; over > 0 {
		text = text[:longLine] + fmt.Sprintf("⟨%s more bytes, which the patch has⟩", display.Grouped(over))
	}
	return diffLine{Kind: kind, Old: line.Old, New: line.New, Text: display.Spell(text)}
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
	before.highlight(a, head, tail)
	after.highlight(b, head, tail)
}

// highlight splits a line's text, so that all but its first head and last tail characters count as changed.
func (l *diffLine) highlight(text []rune, head, tail int) {
	end := len(text) - tail
	l.Text = string(text[:head])
	l.Changed = string(text[head:end])
	l.Tail = string(text[end:])
}
