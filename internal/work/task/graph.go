package task

import (
	"context"
	"fmt"
	"slices"
)

// A Graph is the tasks and what they touch, derived from the tables.
type Graph struct {
	Nodes []Node `json:"nodes"`
	Links []Link `json:"links"`
}

// A Node is a task, an actor, a task template, a target file or a moment.
type Node struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Label  string `json:"label"`
	Status string `json:"status"`
}

// A Link joins two nodes. Its type is WORKS_ON, EXECUTES, CONCERNS, PRECEDES or DEPENDS_ON.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	Type string `json:"type"`
}

// Graph returns the graph of the given tasks or, with none, of all.
func (s *Store) Graph(ctx context.Context, ids ...string) (Graph, error) {
	return read(ctx, s, func(x tx) (Graph, error) {
		g := builder{Graph{[]Node{}, []Link{}}, map[string]bool{}}
		var tasks []Task
		if len(ids) == 0 {
			tasks = x.list()
		}
		for _, id := range ids {
			t, err := x.find(id)
			if err != nil {
				return Graph{}, err
			}
			tasks = append(tasks, t)
		}
		for _, t := range tasks {
			g.addTask(x, t)
		}
		return g.Graph, nil
	})
}

type builder struct {
	Graph
	seen map[string]bool
}

func (g *builder) node(kind, key, label, status string) string {
	id := kind + ":" + key
	if !g.seen[id] {
		g.seen[id] = true
		g.Nodes = append(g.Nodes, Node{id, kind, label, status})
	}
	return id
}

func (g *builder) link(from, kind, to string) { g.Links = append(g.Links, Link{from, to, kind}) }

func (g *builder) addTask(x tx, t Task) {
	taskNode := func(t Task) string { return g.node("task", t.ID, t.Title, string(t.Status)) }
	self := taskNode(t)
	g.link(self, "EXECUTES", g.node("template", t.Type, t.Type, ""))
	if t.Path != "" {
		g.link(self, "CONCERNS", g.node("target", t.Path, t.Path, ""))
	}
	for _, id := range t.DependsOn {
		g.link(self, "DEPENDS_ON", taskNode(x.get(id)))
	}
	actors := []string{t.Actor}
	for _, a := range x.attempts(t.ID) {
		actors = append(actors, a.Actor)
	}
	slices.Sort(actors)
	for _, actor := range slices.Compact(actors) {
		if actor != "" {
			g.link(g.node("actor", actor, actor, ""), "WORKS_ON", self)
		}
	}
	var previous string
	for i, m := range x.log(t.ID, x.attempts(t.ID), Window{}).Items {
		label, status := fmt.Sprintf("attempt %d ends", m.Attempt), ""
		if m.Conversation != nil {
			label = fmt.Sprintf("attempt %d, batch %d", m.Attempt, m.BatchIndex)
		} else {
			status = string(m.Status)
		}
		moment := g.node("moment", fmt.Sprintf("%s:%d", t.ID, i), label, status)
		if previous == "" {
			g.link(moment, "CONCERNS", self)
		} else {
			g.link(previous, "PRECEDES", moment)
		}
		previous = moment
	}
}
