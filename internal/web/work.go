package web

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/work/task"
)

func overview(c *call) (status.Overview, error) {
	return c.app.Status(c.Context(), strings.TrimPrefix(c.query.Get("project"), "@"))
}

type taskList struct {
	Tasks []task.Task `json:"tasks"`
	paging
}

func listTasks(c *call) (taskList, error) {
	filter, err := task.ParseFilter(c.words("status"), c.words("type"))
	if err != nil {
		return taskList{}, err
	}
	w, err := c.window(pageSize)
	if err != nil {
		return taskList{}, err
	}
	_, store, err := c.tasks()
	if err != nil {
		return taskList{}, err
	}
	page, err := store.Newest(c.Context(), filter, w)
	if err != nil {
		return taskList{}, err
	}
	if clamped := c.clampWindow(w, page.Total); clamped != w {
		w = clamped
		page, err = store.Newest(c.Context(), filter, w)
	}
	return taskList{page.Items, c.paging(w, page.Total)}, err
}

func listAgents(c *call) (app.AgentList, error) { return c.app.ListAgents(c.Context()) }

func throttle(c *call) (task.Throttle, error) {
	repo, store, err := c.tasks()
	if err != nil {
		return task.Throttle{}, err
	}
	cfg, err := repo.Config()
	if err != nil {
		return task.Throttle{}, err
	}
	return store.Throttle(c.Context(), cfg)
}

type workView struct {
	frame
	List     taskList
	Throttle task.Throttle
	Agents   []atWork
	Statuses []task.Status
	// Runs are those under way or, if none is, the last to have ended.
	Runs   []run
	Choice agentChoice
	// Status and Type are the filter, as it was given.
	Status, Type string
}

// atWork is an actor with the task that it holds.
type atWork struct {
	task.Actor
	Job task.Task
}

func (s *Server) workPage(c *call) (view, error) {
	v := &workView{
		frame:    frame{Title: "Work", Section: "work", template: "work"},
		Statuses: task.Statuses(),
		Status:   c.query.Get("status"),
		Type:     c.query.Get("type"),
	}
	_, store, err := c.tasks()
	if err != nil {
		return nil, err
	}
	if v.List, err = listTasks(c); err != nil {
		return nil, err
	}
	if v.Throttle, err = throttle(c); err != nil {
		return nil, err
	}
	if v.Choice, err = s.agentChoice(c); err != nil {
		return nil, err
	}
	v.Runs = s.runs.activeOrLatest()
	actors, err := store.Actors(c.Context())
	if err != nil {
		return nil, err
	}
	held, err := store.List(c.Context(), task.Claimed, task.Running)
	for _, a := range actors {
		if at := slices.IndexFunc(held, func(t task.Task) bool { return t.ID == a.Task }); at >= 0 {
			v.Agents = append(v.Agents, atWork{a, held[at]})
		}
	}
	return v, err
}
