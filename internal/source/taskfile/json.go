package taskfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/plaintext"
)

// readJSON tells Task Master's one document from a beads export's stream of them.
func readJSON(content []byte) (File, error) {
	var documents []json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(content)); ; {
		rest := bytes.TrimLeft(content[decoder.InputOffset():], " \t\r\n")
		var document json.RawMessage
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return File{}, cmp.Or(plaintext.JSONMistake(content, len(content)-len(rest)), err)
		}
		documents = append(documents, document)
	}
	var first map[string]json.RawMessage
	if err := json.Unmarshal(documents[0], &first); err != nil {
		return File{}, err
	}
	if len(documents) > 1 || first["title"] != nil || first["_type"] != nil {
		return beads(documents)
	}
	// Before it had tags, Task Master kept one list at the top.
	if first["tasks"] != nil && first["tasks"][0] == '[' {
		first = map[string]json.RawMessage{"master": documents[0]}
	}
	return taskMaster(first)
}

// A looseID is a number in one place and a string in the next.
type looseID string

func (id *looseID) UnmarshalJSON(text []byte) error {
	*id = looseID(strings.Trim(string(text), `"`))
	return nil
}

type masterTask struct {
	ID                                                looseID
	Title, Description, Details, TestStrategy, Status string
	Dependencies                                      []looseID
	Subtasks                                          []masterTask
}

func taskMaster(tags map[string]json.RawMessage) (File, error) {
	f := File{Format: "Task Master"}
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		var list struct{ Tasks []masterTask }
		if err := json.Unmarshal(tags[tag], &list); err != nil || list.Tasks == nil {
			return File{}, errors.Join(fmt.Errorf("%q is not a Task Master tag with a list of tasks", tag), err)
		}
		for _, t := range list.Tasks {
			f.Items = append(f.Items, t.items(tag+"/")...)
		}
	}
	if len(tags) == 0 {
		return File{}, errors.New("it has no tasks")
	}
	return f, nil
}

// items returns the subtasks, each of which waits for what the task waits for, and then the task, which waits for them.
func (t masterTask) items(prefix string) (items []Item) {
	convert := func(t masterTask, key string) Item {
		return Item{
			Key: key, Title: t.Title, Details: sections("Description", t.Description, "Details", t.Details, "How to test it", t.TestStrategy),
			done: slices.Contains([]string{"done", "completed", "cancelled"}, t.Status),
		}
	}
	whole := convert(t, prefix+string(t.ID))
	for _, id := range t.Dependencies {
		whole.After = append(whole.After, prefix+string(id))
	}
	inherited := slices.Clone(whole.After)
	for _, sub := range t.Subtasks {
		part := convert(sub, whole.Key+"."+strings.TrimPrefix(string(sub.ID), string(t.ID)+"."))
		part.Details = strings.TrimSpace(sections("Part of", t.Title) + "\n\n" + part.Details)
		part.After, part.done = slices.Clone(inherited), part.done || whole.done
		for _, id := range sub.Dependencies {
			sibling := id != sub.ID && slices.ContainsFunc(t.Subtasks, func(s masterTask) bool { return s.ID == id })
			switch {
			case sibling && !strings.Contains(string(id), "."):
				part.After = append(part.After, whole.Key+"."+string(id))
			case id != t.ID:
				part.After = append(part.After, prefix+string(id))
			}
		}
		items, whole.After = append(items, part), append(whole.After, part.Key)
	}
	if len(items) > 0 {
		whole.Details = strings.TrimSpace(whole.Details + "\n\n" + finishesParts)
	}
	return append(items, whole)
}

func beads(lines []json.RawMessage) (File, error) {
	f := File{Format: "beads", Global: true}
	parents := map[string]string{}
	for i, line := range lines {
		var bead struct {
			Type                                          string `json:"_type"`
			ID, Title, Description, Design, Notes, Status string
			Criteria                                      string `json:"acceptance_criteria"`
			Dependencies                                  []struct {
				On   string `json:"depends_on_id"`
				Type string
			}
		}
		if err := json.Unmarshal(line, &bead); err != nil || bead.ID == "" && bead.Type != "memory" {
			return File{}, errors.Join(fmt.Errorf("entry %d is not a beads issue with an id", i+1), err)
		}
		if bead.Type != "" && bead.Type != "issue" {
			continue
		}
		item := Item{
			Key: bead.ID, Title: bead.Title, done: bead.Status == "closed" || bead.Status == "tombstone",
			Details: sections("Description", bead.Description, "Design", bead.Design, "Done when", bead.Criteria, "Notes", bead.Notes),
		}
		for _, edge := range bead.Dependencies {
			switch edge.Type {
			case "blocks", "conditional-blocks", "waits-for":
				item.After = append(item.After, edge.On)
			case "parent-child":
				parents[bead.ID] = edge.On
			}
		}
		f.Items = append(f.Items, item)
	}

	// In beads a child is ready when its parent is not blocked, and the parent closes after its children.
	index, blockers := map[string]int{}, map[string][]string{}
	for i, item := range f.Items {
		index[item.Key], blockers[item.Key] = i, slices.Clone(item.After)
	}
	for i, child := range f.Items {
		if at, ok := index[parents[child.Key]]; ok {
			parent := &f.Items[at]
			parent.After = append(parent.After, child.Key)
			if !strings.HasSuffix(parent.Details, finishesParts) {
				parent.Details = strings.TrimSpace(parent.Details + "\n\n" + finishesParts)
			}
			for _, blocker := range blockers[parent.Key] {
				if parents[blocker] != parent.Key {
					f.Items[i].After = append(f.Items[i].After, blocker)
				}
			}
		}
	}
	return f, nil
}
