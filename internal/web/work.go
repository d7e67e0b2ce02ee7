package web

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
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
	return taskList{page.Items, c.paging(w, page.Total)}, err
}

type roster struct {
	Providers []agent.Provider `json:"providers"`
	Actors    []task.Actor     `json:"actors"`
	Pauses    []task.Pause     `json:"pauses"`
}

func listAgents(c *call) (r roster, err error) {
	r.Actors, r.Pauses = []task.Actor{}, []task.Pause{}
	if r.Providers, err = c.app.Providers(c.Context()); err != nil {
		return r, err
	}
	_, store, err := c.tasks()
	if app.NotARepository(err) {
		return r, nil
	}
	if err != nil {
		return r, err
	}
	if r.Actors, err = store.Actors(c.Context()); err != nil {
		return r, err
	}
	r.Pauses, err = store.Pauses(c.Context())
	return r, err
}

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
	// Status and Type are the filter, as it was given.
	Status, Type string
}

// atWork is an actor with the task that it holds.
type atWork struct {
	task.Actor
	Job task.Task
}

func workPage(c *call) (view, error) {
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
