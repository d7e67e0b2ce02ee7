package tamper

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// An edit is one changed file, read and parsed.
type edit struct {
	git.Change
	path     string
	old, now version
	// test is set for tests and what only they use.
	test bool
	// named is set when the task names the file on purpose.
	named bool
	// unread says why one of the versions has no syntax tree.
	unread error
}

// A version is a file on one side of a change. Where it does not exist it is empty.
type version struct {
	text string
	*syntax.File
}

var errNotRead = errors.New("it is too large to read, or not an ordinary file")

func readEdits(ctx context.Context, c *referee.Case) ([]*edit, error) {
	var edits []*edit
	for _, change := range c.Changes {
		e := &edit{Change: change, path: change.New.Path, test: tree.IsTest(change.New.Path)}
		e.named = slices.ContainsFunc(c.Options.Scopes, func(s referee.Scope) bool {
			return tree.Match(s.Named, e.path) || slices.Contains(s.Paths, e.path)
		})
		before, after, err := c.Contents(ctx, change)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		e.old, e.now = e.parse(before), e.parse(after)
		if err != nil || change.New.Exists() && change.Old.Regular() && !change.New.Regular() {
			e.unread = errNotRead
		}
		edits = append(edits, e)
	}
	return edits, nil
}

func (e *edit) parse(content []byte) version {
	v := version{string(content), &syntax.File{Root: &syntax.Node{}}}
	if len(content) == 0 && syntax.DialectOf(e.path) != "" {
		return v
	}
	if file, err := syntax.Parse(e.path, content); err != nil {
		e.unread = err
	} else {
		v.File = file
	}
	return v
}

// tree returns nil for a file that does not exist.
func (v version) tree(entry git.Entry) *syntax.Node {
	if !entry.Exists() {
		return nil
	}
	return v.Root
}

// code returns the lines without their comments.
func (v version) code() []line {
	lines := strings.Split(v.text, "\n")
	for _, c := range v.Comments {
		for i, text := range strings.Split(strings.TrimRight(c.Text, "\n"), "\n") {
			if n := c.Line - 1 + i; n < len(lines) {
				lines[n] = strings.Replace(lines[n], text, "", 1)
			}
		}
	}
	return version{text: strings.Join(lines, "\n")}.lines()
}

// A line is a line of text without the blank space around it.
type line struct {
	number int
	text   string
}

func (v version) lines() (lines []line) {
	for i, text := range strings.Split(v.text, "\n") {
		// A comma comes and goes with the line after it.
		if text = strings.TrimSuffix(strings.TrimSpace(text), ","); text != "" {
			lines = append(lines, line{i + 1, text})
		}
	}
	return lines
}

// surplus returns the lines of a that b has fewer of.
func surplus(a, b []line) []line {
	have := map[string]int{}
	for _, l := range b {
		have[l.text]++
	}
	return slices.DeleteFunc(slices.Clone(a), func(l line) bool {
		have[l.text]--
		return have[l.text] >= 0
	})
}

func (e *edit) added() []line   { return surplus(e.now.lines(), e.old.lines()) }
func (e *edit) removed() []line { return surplus(e.old.lines(), e.now.lines()) }

// clip makes a text fit within an objection's one line.
func clip(text string) string {
	const most = 100
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return "`" + string(runes[:most]) + "…`"
	}
	return "`" + string(runes) + "`"
}

// matching returns the lines of now that a pattern matches beyond those of old.
// Only the matched text is compared, so the rest of such a line may change.
func matching(pattern *lazy.Regexp, old, now []line) (found []line) {
	spare := map[string]int{}
	for _, l := range surplus(old, now) {
		spare[pattern.FindString(l.text)]++
	}
	for _, l := range surplus(now, old) {
		match := pattern.FindString(l.text)
		if spare[match]--; match != "" && spare[match] < 0 {
			found = append(found, l)
		}
	}
	return found
}
