// Package taskfile reads the task files of spec-kit, OpenSpec, Task Master and beads.
package taskfile

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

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

	done bool
}

// A File is the open items of a task file.
type File struct {
	// Format names the tool. Global means that keys are unique beyond this one file.
	Format string
	Global bool
	Items  []Item
	// Done counts the items that are left out for being finished or cancelled.
	Done     int
	Warnings []string
}

// Read reads a task file, telling its format by its content. name is for messages.
func Read(name string, r io.Reader) (File, error) {
	content, err := plaintext.Read(r, MaxSize)
	var f File
	if err == nil && bytes.HasPrefix(bytes.TrimSpace(content), []byte("{")) {
		f, err = readJSON(content)
	} else if err == nil {
		f, err = readChecklist(content)
	}
	if err == nil {
		err = f.finish()
	}
	if err != nil {
		return File{}, fault.Input("import", "cannot import %s: %w", name, err)
	}
	return f, nil
}

// finish checks the items, and drops the finished ones without losing the order that passed through them.
func (f *File) finish() error {
	byKey := map[string]Item{}
	for _, item := range f.Items {
		if _, twice := byKey[item.Key]; twice {
			return fmt.Errorf("two tasks have the id %s", item.Key)
		}
		if strings.TrimSpace(item.Title) == "" {
			return fmt.Errorf("the task %s has no title", item.Key)
		}
		byKey[item.Key] = item
	}
	total := len(f.Items)
	f.Items = slices.DeleteFunc(f.Items, func(item Item) bool { return item.done })
	f.Done = total - len(f.Items)
	for i, item := range f.Items {
		seen := map[string]bool{}
		f.Items[i].After = nil
		for queue := slices.Clone(item.After); len(queue) > 0; queue = queue[1:] {
			switch other, known := byKey[queue[0]]; {
			case seen[queue[0]]:
			case !known:
				f.Warnings = append(f.Warnings, fmt.Sprintf("%s depends on %s, which is not in the file, so that is ignored", item.Key, queue[0]))
			case other.done:
				queue = append(queue, other.After...)
			default:
				f.Items[i].After = append(f.Items[i].After, other.Key)
			}
			seen[queue[0]] = true
		}
	}
	return nil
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

// finishesParts is what is left to do for a task that has been split up.
const finishesParts = "Its parts are done as tasks of their own. Do whatever they leave undone."
