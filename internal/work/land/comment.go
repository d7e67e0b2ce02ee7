package land

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/patch"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// longestQuote is how much of a line a comment quotes, in characters.
const longestQuote = 200

// A Comment is what a person says of one line of a change.
type Comment struct {
	Path string `json:"path"`
	// Line is its number after the change or, if the change Removed it, before.
	Line    int    `json:"line"`
	Removed bool   `json:"removed"`
	Text    string `json:"text"`
}

// WithComments returns a note for a task's agent with comments added to it, each under the line that it is about.
func (r *Review) WithComments(ctx context.Context, t task.Task, note string, comments []Comment) (string, error) {
	if len(comments) == 0 {
		return note, nil
	}
	text, err := r.Diff(ctx, t)
	if err != nil {
		return "", err
	}
	files, err := patch.Parse(text)
	if err != nil {
		return "", err
	}
	parts := []string{strings.TrimSpace(note)}
	for _, c := range comments {
		changed := slices.ContainsFunc(files, func(f patch.File) bool { return f.Path == c.Path })
		switch {
		case !changed:
			return "", fault.Input("comment", "a comment is on %.200q, which task %s does not change", c.Path, t.ID)
		case c.Line < 1 || strings.TrimSpace(c.Text) == "":
			return "", fault.Input("comment", "the comment on %.200q needs a line, from 1, and a text", c.Path)
		}
		parts = append(parts, c.quoting(files))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n")), nil
}

// quoting returns the comment under its place and the line that it is about.
func (c Comment) quoting(files patch.Patch) string {
	heading := fmt.Sprintf("On %s:%d", c.Path, c.Line)
	if c.Removed {
		heading += ", which the change removes"
	}
	for _, f := range files {
		at := slices.IndexFunc(f.Lines, c.isOn)
		if f.Path == c.Path && at >= 0 {
			line := strings.TrimSpace(strings.ToValidUTF8(f.Lines[at].Text(), ""))
			heading += fmt.Sprintf("\n> %.*s", longestQuote, line)
			break
		}
	}
	return heading + "\n" + strings.TrimSpace(c.Text)
}

func (c Comment) isOn(line patch.Line) bool {
	if c.Removed {
		return line.Old == c.Line
	}
	return line.New == c.Line
}
