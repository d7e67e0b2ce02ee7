// Package taskfile reads the task files of spec-kit, OpenSpec, Task Master and beads.
// Each format's reader builds a graph, which this package then reduces to the items that an agent can do.
package taskfile

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 16 << 20

// An Item is one task of another tool's.
type Item struct {
	// Key tells it from the file's other items, and stays the same when the file is edited.
	Key            string
	Title, Details string
	// After holds the keys of the items that have to be done first.
	After []string
}

// A File is the open items of a task file.
type File struct {
	// Format names the tool. Global means that keys are unique beyond this one file.
	Format string
	Global bool
	// Items have no cycle among them. The most urgent come first.
	Items []Item
	// Done counts the items that are left out for being finished or cancelled.
	Done int
	// LeftOut holds the keys of those, and of all others that are no work for an agent now.
	LeftOut  []string
	Warnings []string
}

// Read reads a task file, telling its format by its content. name is for messages,
// and now decides whether an item that was put off until a date still is.
func Read(name string, r io.Reader, now time.Time) (File, error) {
	content, err := plaintext.Read(r, MaxSize)
	var g *graph
	if err == nil {
		g, err = parse(content, now)
	}
	if err != nil {
		return File{}, fault.Input("import", "cannot import %s: %w", name, err)
	}
	return g.file(), nil
}

func parse(content []byte, now time.Time) (*graph, error) {
	trimmed := bytes.TrimSpace(content)
	// git's marker of a conflict may come before an export's first issue.
	if bytes.HasPrefix(trimmed, []byte("{")) || bytes.HasPrefix(trimmed, []byte("<<<<<<<")) && exportLines(content) != nil {
		return readJSON(content, now)
	}
	return readChecklist(content)
}

// sections joins pairs of a heading and its text, leaving out the empty ones.
func sections(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		if text := strings.TrimSpace(pair[1]); text != "" {
			parts = append(parts, pair[0]+": "+text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// partOf tells the agent of a part what the whole is for, since the whole gets no agent of its own.
func partOf(whole *node) string {
	const most = 8 << 10
	about := whole.Title + "\n\n" + whole.Details
	if len(about) > most {
		about = strings.ToValidUTF8(about[:most], "") + "…"
	}
	return sections("It is one part of this, whose other parts are tasks of their own", about)
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
