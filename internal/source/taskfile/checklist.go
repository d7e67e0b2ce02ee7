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
	specKitID   = lazy.New(`(?s)^\**(T\d+[a-z]?)\**:?((?:[\s\p{Zs}]+\[(?:P|US\d+)\])*)[\s\p{Zs}]+(.*)`)
	dependsOn   = lazy.New(`(?i)\bdepends[\s\p{Zs}]+on\b[^)]*`)
	idOrRange   = lazy.New(`(T\d+[a-z]?)(?:[\s\p{Zs}]*\p{Pd}[\s\p{Zs}]*(T\d+))?`)
	numbered    = lazy.New(`(?s)^(\d+(?:\.\d+)+)\.?[\s\p{Zs}]+(.*)`)
	wrappedJSON = lazy.New(`(?m)^[ \t]*(\{)\s*["“]`)
)

func readChecklist(content []byte) (File, error) {
	entries, strays := checkboxes(content)
	var f File
	switch {
	case slices.ContainsFunc(entries, func(e entry) bool { return specKitID.MatchString(e.text) }):
		f = specKit(entries)
	case len(entries) > 0:
		f = openSpec(entries)
	case len(strays) > 0:
		return File{}, errors.New(strays[0])
	default:
		return File{}, noChecklist(content)
	}
	f.Warnings = append(strays, f.Warnings...)
	return f, nil
}

// noChecklist tells JSON that was pasted with its surroundings from a file with no tasks.
func noChecklist(content []byte) error {
	if bytes.HasPrefix(bytes.TrimSpace(content), []byte("[")) && json.Valid(content) {
		return errors.New(`it is a JSON list: beads issues go one to a line, as bd export writes them, and Task Master's go in {"tasks": [...]}`)
	}
	if at := wrappedJSON.FindStringSubmatchIndex(string(content)); at != nil && bytes.Contains(content, []byte("title")) {
		return fmt.Errorf("a comment, a code fence or other text comes before the JSON on line %d: remove all but the JSON", plaintext.Line(content, at[2]))
	}
	return errors.New("it has no tasks. dojo reads the tasks.md of spec-kit and OpenSpec, Task Master's tasks.json, and a beads export")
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
