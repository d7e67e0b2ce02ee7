// Package diagnostic reads the problems that a linter or a type checker prints as lines of text.
// What one tool's lines look like is a [Layout], which belongs to that tool's toolchain.
package diagnostic

import (
	"fmt"
	"iter"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Problem is one thing that a tool reports.
type Problem struct {
	// Path is as the tool printed it.
	Path string
	Line int
	// Code is the tool's name for the rule, or "" if it prints none. Message does not have it.
	Code, Message string
}

// A Layout is the way that a tool prints its problems. Its patterns are in Vim's errorformat, and the first that fits a line counts.
type Layout struct {
	// Remarks match the lines that have a place and are no problem.
	Remarks []string
	// Problems match the first line of a problem. %s is its code.
	Problems []string
	// Headed means that a problem's file is the last absolute path that stood on a line of its own.
	Headed bool
	// Continued means that the indented lines after a problem belong to its message.
	Continued bool
	// Code, if set, matches the code in a whole message. Its groups hold the code without what surrounds it.
	Code *lazy.Regexp
	// Total, if set, matches the line in which the tool sums up. Its groups add up to the number of problems.
	Total *lazy.Regexp
}

// Common is the layout of most compilers and linters: a file, a line, perhaps a column, and a message.
func Common() Layout {
	return Layout{
		Remarks:  []string{"%f:%l:%c: note: %m", "%f:%l: note: %m"},
		Problems: []string{"%f:%l:%c:%m", "%f:%l:%c %m", "%f:%l:%m", "%f:%l %m", "%f(%l,%c): %m", "%f(%l): %m"},
		Code:     lazy.New(`^([A-Z]+\d+):? |\s\[([\w@./=-]+)\]$|\s\(([\w@./-]+)\)$`),
	}
}

// Read returns the problems in a tool's output, each by the first of some layouts that knows its line.
// With one layout, it is an error if the tool's own total differs from what was read.
func Read(lines iter.Seq[string], layouts ...Layout) ([]Problem, error) {
	r, err := newReader(layouts)
	if err != nil {
		return nil, err
	}
	for line := range lines {
		r.read(strings.TrimRightFunc(line, unicode.IsSpace))
	}
	r.finish()
	if len(layouts) == 1 && r.totalled && r.total != len(r.problems) {
		return nil, fmt.Errorf("it counts %d problems, and dojo can read %d", r.total, len(r.problems))
	}
	return r.problems, nil
}

type reader struct {
	layouts []compiled

	problems []Problem
	heading  string
	// open is the layout of the last problem, while more of its message may follow.
	open *compiled

	total    int
	totalled bool
}

func newReader(layouts []Layout) (*reader, error) {
	r := &reader{}
	for _, layout := range layouts {
		c, err := compile(layout)
		if err != nil {
			return nil, err
		}
		r.layouts = append(r.layouts, c)
	}
	return r, nil
}

func (r *reader) read(line string) {
	for i := range r.layouts {
		if r.readAs(&r.layouts[i], line) {
			return
		}
	}
	text := strings.TrimLeftFunc(line, unicode.IsSpace)
	if r.open != nil && r.open.Continued && text != line {
		r.problems[len(r.problems)-1].Message += "\n" + text
		return
	}
	r.finish()
	if path.IsAbs(line) && !position.MatchString(line) {
		r.heading = line
	}
}

var (
	position  = lazy.New(`:\d+$`)
	extension = lazy.New(`\.\pL\w*$`)
)

// readAs reports whether a layout knows a line.
func (r *reader) readAs(layout *compiled, line string) bool {
	if layout.Total != nil {
		if counts := layout.Total.FindStringSubmatch(line); counts != nil {
			r.finish()
			r.addTotal(counts[1:])
			return true
		}
	}
	if remark, found := layout.remarks.match(line); found && isPath(remark.Path) {
		r.finish()
		return true
	}
	problem, found := layout.problems.match(line)
	switch {
	case !found:
		return false
	case layout.Headed:
		problem.Path = r.heading
	case !isPath(problem.Path):
		return false
	case problem.Line == 0 && !extension.MatchString(problem.Path):
		return false // a program speaks of itself in the same way, as in "make: warning: ..."
	}
	r.finish()
	r.problems, r.open = append(r.problems, problem), layout
	return true
}

func (r *reader) addTotal(counts []string) {
	r.totalled = true
	for _, count := range counts {
		n, _ := strconv.Atoi(count) // a group that took no part counts nothing
		r.total += n
	}
}

// finish ends the last problem, and takes its code out of its message.
func (r *reader) finish() {
	layout := r.open
	r.open = nil
	if layout == nil || layout.Code == nil {
		return
	}
	last := &r.problems[len(r.problems)-1]
	if code := layout.Code.FindStringSubmatch(last.Message); code != nil {
		at := layout.Code.FindStringIndex(last.Message)
		last.Code = strings.Join(code[1:], "")
		last.Message = strings.TrimSpace(last.Message[:at[0]] + last.Message[at[1]:])
	}
}

// notPath matches what stands before a number in a line that is about no file:
// a time, a URL, another program's remark, a frame of a stack or a quoted line of source.
var notPath = lazy.New(`^[^\pL]*$|^\[?[\d/-]+T\d+$|: |://|^at |^[>\d ]*\|`)

// isPath reports whether some text may name a file. One with a space has to have a folder or an extension.
func isPath(text string) bool {
	if notPath.MatchString(text) {
		return false
	}
	last := text[strings.LastIndex(text, " ")+1:]
	return last == text || strings.ContainsAny(last, "./")
}
