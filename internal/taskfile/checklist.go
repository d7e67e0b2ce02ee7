package taskfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/dojo/dojo/internal/lazy"
)

// An entry is a checkbox in a Markdown list.
type entry struct {
	text string
	done bool
	// phase is the nearest heading of the second level.
	phase string
}

var (
	checkbox  = lazy.New(`(?s)^\[(.?)\]\s+(\S.*)`)
	specKitID = lazy.New(`(?s)^\**(T\d+[a-z]?)\**:?((?:\s+\[(?:P|US\d+)\])*)\s+(.*)`)
	dependsOn = lazy.New(`(?i)\bdepends on\b[^)]*`)
	idOrRange = lazy.New(`(T\d+[a-z]?)(?:\s*[-–]\s*(T\d+))?`)
	numbered  = lazy.New(`(?s)^(\d+(?:\.\d+)+)\.?\s+(.*)`)
)

func readChecklist(content []byte) (File, error) {
	entries := checkboxes(content)
	switch {
	case len(entries) == 0:
		return File{}, errors.New("it has no tasks. dojo reads the tasks.md of spec-kit and OpenSpec, Task Master's tasks.json, and a beads export")
	case slices.ContainsFunc(entries, func(e entry) bool { return specKitID.MatchString(e.text) }):
		return specKit(entries), nil
	}
	return openSpec(entries), nil
}

// checkboxes parses the Markdown, so that examples in fences and comments do not count.
func checkboxes(source []byte) (entries []entry) {
	text := func(n ast.Node) string {
		var lines []string
		if block, ok := n.(ast.BlockNode); ok {
			for _, segment := range block.Source() {
				lines = append(lines, strings.TrimSpace(string(source[segment.Start:segment.Stop])))
			}
		}
		return strings.Join(lines, " ")
	}
	var phase string
	var visit func(ast.Node)
	visit = func(n ast.Node) {
		if heading, ok := n.(*ast.Heading); ok && heading.Level <= 2 {
			phase = text(n)
		}
		if _, ok := n.(*ast.ListItem); ok {
			if match := checkbox.FindStringSubmatch(text(n.FirstChild())); match != nil {
				entries = append(entries, entry{match[2], strings.EqualFold(match[1], "x"), phase})
			}
		}
		for child := range n.Children() {
			visit(child)
		}
	}
	visit(parser.New().Parse(source))
	return entries
}

// openSpec has no dependency but order. Its numbers shift when a task is
// inserted, so an item is known by its words.
func openSpec(entries []entry) File {
	f := File{Format: "OpenSpec"}
	repeats := map[string]int{}
	for i, e := range entries {
		item := Item{Title: e.text, Details: sections("Section", e.phase), done: e.done}
		if match := numbered.FindStringSubmatch(e.text); match != nil {
			item.Title = match[2]
		}
		if item.Key = item.Title; repeats[item.Title] > 0 {
			item.Key = fmt.Sprintf("%s (%d)", item.Title, repeats[item.Title]+1)
		}
		if repeats[item.Title]++; i > 0 {
			item.After = []string{f.Items[i-1].Key}
		}
		f.Items = append(f.Items, item)
	}
	return f
}

// specKit turns the order of phases into dependencies. A phase follows all
// before it, except that user stories do not follow one another. Within a
// phase, tasks go in turn, and those marked [P] side by side.
func specKit(entries []entry) File {
	f := File{Format: "spec-kit"}
	var (
		phase string
		story bool
		// shared ends the last phase that is no story, and stories ends the stories since.
		shared, stories []string
		// last is what the next task waits for, and beside the parallel tasks after that.
		last, beside []string
	)
	ends := func() []string {
		if len(beside) > 0 {
			return beside
		}
		return last
	}
	for _, e := range entries {
		match := specKitID.FindStringSubmatch(e.text)
		if match == nil {
			f.Warnings = append(f.Warnings, fmt.Sprintf("%q has no id like T001, so it is left out", e.text))
			continue
		}
		if e.phase != phase {
			if story {
				stories = append(stories, ends()...)
			} else {
				shared, stories = ends(), nil
			}
			phase, story = e.phase, strings.Contains(match[2], "[US") || strings.Contains(strings.ToLower(e.phase), "user story")
			if last, beside = shared, nil; !story && len(stories) > 0 {
				last = stories
			}
		}
		item := Item{Key: match[1], Title: match[3], Details: sections("Id", match[1], "Phase", phase), done: e.done}
		if strings.Contains(match[2], "[P]") {
			item.After, beside = slices.Clone(last), append(beside, item.Key)
		} else {
			item.After, last, beside = slices.Clone(ends()), []string{item.Key}, nil
		}
		for _, ids := range idOrRange.FindAllStringSubmatch(dependsOn.FindString(item.Title), -1) {
			item.After = append(item.After, ids[1])
			for _, other := range f.Items {
				if ids[1] < other.Key && other.Key <= ids[2] {
					item.After = append(item.After, other.Key)
				}
			}
		}
		f.Items = append(f.Items, item)
	}
	return f
}
