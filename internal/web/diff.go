package web

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/sys/display"
)

// A page draws so many lines of a diff, or so many if it is asked for the whole, and so many bytes of a line.
const (
	usualLines = 800
	mostLines  = 20_000
	longLine   = 4 << 10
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

// parseDiff reads git's patch format.
func parseDiff(patch string, whole bool) diff {
	d, room := diff{Whole: whole}, usualLines
	if whole {
		room = mostLines
	}
	var file *diffFile
	var inHunk bool
	var oldLine, newLine int
	for text := range strings.Lines(patch) {
		text = strings.TrimSuffix(text, "\n")
		var line diffLine
		switch names, starts := strings.CutPrefix(text, "diff --git "); {
		case starts:
			// Both names are the same unless later lines say otherwise, so the second begins halfway.
			file, inHunk = &diffFile{Path: strings.TrimPrefix(unquote(strings.TrimPrefix(names[len(names)/2:], " ")), "b/")}, false
			d.Files = append(d.Files, file)
			continue
		case file == nil || text == "":
			continue
		case strings.HasPrefix(text, "@@ "):
			ranges := append(strings.Fields(text), "", "")
			_, _ = fmt.Sscanf(ranges[1], "-%d", &oldLine) // git writes them, so they are numbers
			_, _ = fmt.Sscanf(ranges[2], "+%d", &newLine)
			line, inHunk = diffLine{Kind: "hunk", Text: text}, true
		case !inHunk:
			file.readHeader(text)
			continue
		case text[0] == '+':
			line = diffLine{Kind: "add", New: newLine, Text: text[1:]}
			newLine, file.Added, d.Added = newLine+1, file.Added+1, d.Added+1
		case text[0] == '-':
			line = diffLine{Kind: "del", Old: oldLine, Text: text[1:]}
			oldLine, file.Removed, d.Removed = oldLine+1, file.Removed+1, d.Removed+1
		case text[0] == '\\':
			line = diffLine{Kind: "hunk", Text: "No line break at the end of the file"}
		default:
			line = diffLine{Kind: "same", Old: oldLine, New: newLine, Text: text[1:]}
			oldLine, newLine = oldLine+1, newLine+1
		}
		if room--; room < 0 {
			d.Cut++
		} else {
			file.Lines = append(file.Lines, line)
		}
	}
	for _, f := range d.Files {
		f.polish()
	}
	return d
}

func (f *diffFile) readHeader(text string) {
	last := text[strings.LastIndexByte(text, ' ')+1:]
	kind := cmp.Or(map[string]string{"100644": "file", "100755": "executable", "120000": "symbolic link", "160000": "submodule"}[last], last)
	if name, ok := strings.CutPrefix(text, "rename from "); ok {
		f.From = unquote(name)
	} else if name, ok := strings.CutPrefix(text, "rename to "); ok {
		f.Path = unquote(name)
	}
	for prefix, note := range map[string]string{
		"new file mode ": "new " + kind, "deleted file mode ": "deleted", "new mode ": "mode " + last, "Binary files ": "binary", "rename to ": "renamed",
	} {
		if strings.HasPrefix(text, prefix) {
			f.Notes = append(f.Notes, note)
		}
	}
}

// unquote reads a name that git has written as a C string, for the odd characters in it.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// polish makes each line safe to draw, and marks what changed where some lines replace as many.
func (f *diffFile) polish() {
	// In a file that has them throughout, carriage returns are no news.
	crlf := true
	for _, line := range f.Lines {
		crlf = crlf && (line.Kind == "hunk" || strings.HasSuffix(line.Text, "\r"))
	}
	for i := range f.Lines {
		text := f.Lines[i].Text
		if crlf {
			text = strings.TrimSuffix(text, "\r")
		}
		if len(text) > longLine {
			text = text[:longLine] + fmt.Sprintf("⟨%s more bytes, which the patch has⟩", display.Grouped(len(text)-longLine))
		}
		f.Lines[i].Text = display.Spell(text)
	}
	run := func(from int, kind string) (n int) {
		for from+n < len(f.Lines) && f.Lines[from+n].Kind == kind {
			n++
		}
		return n
	}
	for i := 0; i < len(f.Lines); i++ {
		removed := run(i, "del")
		if removed > 0 && run(i+removed, "add") == removed {
			for k := i; k < i+removed; k++ {
				mark(&f.Lines[k], &f.Lines[k+removed])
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
		line.Text, line.Changed, line.Tail = string(text[:head]), string(text[head:len(text)-tail]), string(text[len(text)-tail:])
	}
}
