package taskfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

var (
	numbered    = lazy.New(`(?s)^(\d+(?:\.\d+)+)\.?[\s\p{Zs}]+(.*)`)
	anyNumber   = lazy.New(`\d+(?:\.\d+)*`)
	ownNumber   = lazy.New(`^[*_]*(\d+(?:\.\d+)*)`)
	wrappedJSON = lazy.New(`(?m)^[ \t]*(\{)\s*["“]`)
)

func readChecklist(content []byte) (*graph, error) {
	list := readCheckboxes(content)
	var g *graph
	switch {
	case slices.ContainsFunc(list.entries, func(e *entry) bool { return specKitID.MatchString(e.text) }):
		g = specKit(list)
	case len(list.entries) > 0:
		g = openSpec(list.entries)
	case len(list.strays) > 0:
		return nil, errors.New(list.strays[0])
	default:
		return nil, noChecklist(content)
	}
	g.warnings = append(list.strays, g.warnings...)
	g.warnOfRemarks(list)
	return g, nil
}

// addEntry adds a checkbox as an item.
func (g *graph) addEntry(e *entry, id, title, details string) *node {
	n := g.add(id, title, paragraphs(details, sections("Notes", e.notes())), e.done)
	if e.deferred {
		n.leaveOut(held, isDeferred)
	}
	if e.optional {
		n.leaveOut(passed, "each has a star after its box, which makes it optional")
	}
	n.passIfCheck(e.notes())
	return n
}

// noChecklist tells JSON that was pasted with its surroundings from a file with no tasks.
func noChecklist(content []byte) error {
	if bytes.HasPrefix(bytes.TrimSpace(content), []byte("[")) && json.Valid(content) {
		return errors.New(`it is a JSON list: beads issues go one to a line, as bd export writes them, ` +
			`and Task Master's go in {"tasks": [...]}`)
	}
	if at := wrappedJSON.FindStringSubmatchIndex(string(content)); at != nil && bytes.Contains(content, []byte("title")) {
		return fmt.Errorf("a comment, a code fence or other text comes before the JSON on line %d: remove all but the JSON",
			plaintext.Line(content, at[2]))
	}
	return errors.New("it has no tasks. dojo reads the tasks.md of spec-kit and OpenSpec, Task Master's tasks.json, and a beads export")
}

// openSpec has no dependency but order. Its numbers shift when a task is
// inserted, so an item is known by its words.
func openSpec(entries []*entry) *graph {
	g := newGraph("OpenSpec")
	nodes, numbers, byNumber := map[*entry]*node{}, map[*entry]string{}, map[string]*node{}
	var last *node
	for _, e := range entries {
		title := e.text
		if match := numbered.FindStringSubmatch(e.text); match != nil {
			title = match[2]
		}
		if match := ownNumber.FindStringSubmatch(e.text); match != nil {
			numbers[e] = match[1]
		}
		n := g.addEntry(e, title, title, sections("Section", e.phase))
		n.waitFor(byOrder, last)
		// 2.1 under 2 or 2.0 is a part of it. A box with no number may be only a point to check.
		isPart := strings.HasPrefix(numbers[e], strings.TrimSuffix(numbers[e.parent], ".0")+".")
		if whole := nodes[e.parent]; whole != nil && isPart && !e.optional {
			whole.leaveOut(passed, onlyHolds)
			n.Details = paragraphs(n.Details, partOf(whole))
			n.waitFor(byPart, whole)
		}
		for _, line := range append([]passage{{text: title, line: e.line}}, e.below...) {
			g.linkByNumber(n, line, byNumber)
		}
		nodes[e] = n
		byNumber[numbers[e]] = n
		last = n
	}
	return g
}

// linkByNumber reads a line's "depends on". The order of the list already keeps one on an earlier item.
func (g *graph) linkByNumber(n *node, line passage, earlier map[string]*node) {
	at := firmCue.FindStringIndex(line.text)
	stated := at != nil && isFirm(line.text, at[0], at[1]) && !denied.MatchString(line.text)
	if !stated || n.role == done {
		return
	}
	clause, _, _ := strings.Cut(line.text[at[1]:], ")")
	numbers := anyNumber.FindAllString(clause, -1)
	for _, number := range numbers {
		n.waitFor(byStatement, earlier[number])
	}
	if len(numbers) == 0 || slices.ContainsFunc(numbers, func(number string) bool { return earlier[number] == nil }) {
		g.warnUnread(line)
	}
}

func (g *graph) warnUnread(line passage) {
	g.warnf("line %d has a dependency that dojo cannot match to an item, so only the order of the file counts for it: %.120q",
		line.line, line.text)
}
