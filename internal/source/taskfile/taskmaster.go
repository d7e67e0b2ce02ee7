package taskfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

type masterTask struct {
	ID, Title, Priority                                    loose
	Description, Details, TestStrategy, AcceptanceCriteria loose
	Status                                                 string
	Dependencies                                           []loose
	Subtasks                                               []json.RawMessage
}

// A masterItem is a task or a subtask in the graph.
type masterItem struct {
	masterTask
	node *node
	// start is what takes on its dependencies: the node itself, or a point before a task's subtasks.
	start *node
	// tag ends in a slash. whole is the task of a subtask.
	tag   string
	whole *masterItem
}

func taskMaster(tags map[string]json.RawMessage) (*graph, error) {
	g := newGraph("Task Master")
	var items []*masterItem
	var flaws []error
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		list, err := decode[struct{ Tasks []json.RawMessage }](tags[tag])
		if err != nil || list.Tasks == nil {
			flaws = append(flaws, fmt.Errorf("%q is not a Task Master tag with a list of tasks", tag))
			g.warnf("%v, so it is left out", flaws[len(flaws)-1])
			continue
		}
		for i, text := range list.Tasks {
			items = append(items, g.addMasterTask(tag+"/", i, text)...)
		}
	}
	if len(flaws) == len(tags) {
		return nil, cmp.Or(append(flaws, errors.New("it has no tasks"))...)
	}
	for _, item := range items {
		g.linkMasterItem(item)
	}
	g.warnOfRepeats()
	return g, nil
}

// addMasterTask adds a task's subtasks, which wait for what it waits for, and then the task, for which they stand.
func (g *graph) addMasterTask(tag string, place int, text []byte) (items []*masterItem) {
	t, flaw := decode[masterTask](text)
	whole := &masterItem{masterTask: t, tag: tag, start: g.point()}
	id := tag + t.idOr(place)
	about := partOf(&node{Item: Item{Title: string(t.Title), Details: t.details()}})
	for i, text := range t.Subtasks {
		sub, flaw := decode[masterTask](text)
		part := &masterItem{masterTask: sub, tag: tag, whole: whole}
		subID := id + "." + strings.TrimPrefix(sub.idOr(i), string(t.ID)+".")
		part.node = g.add(subID, string(sub.Title), paragraphs(sub.details(), about), sub.finished() || t.finished())
		part.start = part.node
		part.node.urgency = t.urgency()
		part.node.waitFor(byPart, whole.start)
		g.applyMasterStatus(part, flaw)
		items = append(items, part)
	}

	whole.node = g.add(id, string(t.Title), t.details(), t.finished())
	whole.node.urgency = t.urgency()
	whole.node.waitFor(byPart, whole.start)
	whole.start.Title = whole.node.Key
	g.applyMasterStatus(whole, flaw)
	if whole.node.role == held {
		whole.start.role = held
	}
	for _, part := range items {
		whole.node.waitFor(byPart, part.node)
		whole.node.leaveOut(passed, onlyHolds)
	}
	if len(items) == 0 {
		whole.start = whole.node
	}
	return append(items, whole)
}

func (g *graph) applyMasterStatus(item *masterItem, flaw error) {
	n := item.node
	if flaw != nil {
		n.leaveOut(passed, flaw.Error())
	}
	switch status := strings.ToLower(item.Status); status {
	case "deferred":
		n.leaveOut(held, isDeferred)
	case "review":
		n.leaveOut(passed, "each is written and awaits review")
	case "", "pending", "in-progress", "blocked":
	default:
		if n.role == open {
			g.warnf("%s has the status %q, which dojo does not know, so it is taken as open", n.Key, item.Status)
		}
	}
	if len(item.Subtasks) == 0 {
		n.passIfCheck(string(item.Description), string(item.Details))
	}
}

func (g *graph) linkMasterItem(item *masterItem) {
	if item.node.role == done && item.start != item.node {
		return
	}
	for _, dependency := range item.Dependencies {
		id := item.tag + string(dependency)
		if whole := item.whole; whole != nil {
			// A subtask's bare number is a sibling's if there is one, and else a task's.
			sibling := item.tag + string(whole.ID) + "." + string(dependency)
			if dependency != item.ID && len(g.byID[sibling]) > 0 {
				id = sibling
			} else if dependency == whole.ID {
				continue
			}
		}
		item.start.waitFor(byStatement, g.find(item.node, id)...)
	}
	if strings.EqualFold(item.Status, "blocked") && !item.start.waitsForOpen() && item.node.role != done {
		item.start.role = held
		item.node.role, item.node.why = held, isBlocked
	}
}

func (t masterTask) idOr(place int) string { return cmp.Or(string(t.ID), fmt.Sprintf("#%d", place+1)) }

func (t masterTask) finished() bool {
	return slices.Contains([]string{"done", "completed", "cancelled", "canceled"}, strings.ToLower(t.Status))
}

func (t masterTask) urgency() int {
	if at := slices.Index([]loose{"critical", "high", "medium", "low"}, t.Priority); at >= 0 {
		return at
	}
	return usualUrgency
}

// usualUrgency is that of an item with no priority.
const usualUrgency = 2

func (t masterTask) details() string {
	return sections("Description", string(t.Description), "Details", string(t.Details),
		"How to test it", string(t.TestStrategy), "Done when", string(t.AcceptanceCriteria))
}
