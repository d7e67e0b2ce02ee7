package web

import (
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/task"
)

// momentsPerPage is what a task's page draws of a conversation, at five turns each.
const momentsPerPage = 40

type taskDetail struct {
	Task     task.Task       `json:"task"`
	Findings []check.Finding `json:"findings"`
	Attempts []task.Attempt  `json:"attempts"`
	// PullRequest is nil unless the task has had one.
	PullRequest *pullRequest `json:"pull_request"`
}

func showTask(c *call) (taskDetail, error) {
	store, t, err := c.task()
	if err != nil {
		return taskDetail{}, err
	}
	attempts, err := store.Attempts(c.Context(), t.ID)
	return taskDetail{t, append([]check.Finding{}, t.Spec.Findings...), attempts, pullRequestOf(t)}, err
}

type momentList struct {
	Moments []task.Moment `json:"moments"`
	paging
}

func taskLog(c *call) (momentList, error) {
	w, err := c.window(pageSize)
	if err != nil {
		return momentList{}, err
	}
	return c.log(w)
}

func (c *call) log(w task.Window) (momentList, error) {
	store, t, err := c.task()
	if err != nil {
		return momentList{}, err
	}
	page, err := store.LogPage(c.Context(), t.ID, w)
	if w.Offset < 0 {
		w.Offset = page.Total - len(page.Items)
	}
	return momentList{page.Items, c.paging(w, page.Total)}, err
}

type taskView struct {
	frame
	taskDetail
	Log   momentList
	Notes []task.Note
	// Agent is the actor that holds the task, if one does.
	Agent      *task.Actor
	Dependants []task.Task
	Choice     agentChoice
}

func (s *Server) taskPage(c *call) (view, error) {
	detail, err := showTask(c)
	if err != nil {
		return nil, err
	}
	v := &taskView{frame: frame{Title: first(detail.Task.Title), Section: "work", template: "task"}, taskDetail: detail}
	w, err := c.window(momentsPerPage)
	if err != nil {
		return nil, err
	}
	if !c.query.Has("offset") {
		w.Offset = -w.Limit // show the last page, where a running task adds its turns
	}
	if v.Log, err = c.log(w); err != nil {
		return nil, err
	}
	_, store, err := c.tasks()
	if err != nil {
		return nil, err
	}
	if v.Notes, err = store.Notes(c.Context(), v.Task); err != nil {
		return nil, err
	}
	v.Notes = slices.DeleteFunc(v.Notes, func(n task.Note) bool { return n.Task != v.Task.ID })
	if v.Dependants, err = store.Dependants(c.Context(), v.Task.ID); err != nil {
		return nil, err
	}
	if v.Choice, err = s.agentChoice(c); err != nil {
		return nil, err
	}
	actors, err := store.Actors(c.Context())
	if at := slices.IndexFunc(actors, func(a task.Actor) bool { return a.Task == v.Task.ID }); at >= 0 {
		v.Agent = &actors[at]
	}
	return v, err
}
