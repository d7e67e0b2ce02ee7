package web

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/task"
)

// changesPerPage is small, since each change has its diff.
const changesPerPage = 20

// A change is a task with what a reviewer reads.
type change struct {
	task.Task
	Findings []check.Finding `json:"findings"`
	Diff     string          `json:"diff"`
	// LandsWith are the dependencies that accepting it lands first.
	LandsWith []task.Task `json:"lands_with"`
}

func changeOf(ctx context.Context, repo *app.Repository, store *task.Store, t task.Task) (c change, err error) {
	c = change{Task: t, Findings: append([]check.Finding{}, t.Spec.Findings...)}
	if c.Diff, err = diffOf(ctx, repo, t); err != nil {
		return c, err
	}
	c.LandsWith, err = store.Prerequisites(ctx, t)
	return c, err
}

func diffOf(ctx context.Context, repo *app.Repository, t task.Task) (string, error) {
	review, err := repo.Review(ctx)
	if err != nil {
		return "", err
	}
	return review.Diff(ctx, t)
}

func waiting(ctx context.Context, store *task.Store, w task.Window) (task.Page[task.Task], error) {
	return store.Oldest(ctx, task.Filter{Statuses: []task.Status{task.Completed}}, w)
}

type changeList struct {
	Tasks []change `json:"tasks"`
	*paging
}

func listChanges(c *call) (changeList, error) {
	w, err := c.window(changesPerPage)
	if err != nil {
		return changeList{}, err
	}
	repo, store, err := c.tasks()
	if err != nil {
		return changeList{}, err
	}
	page, err := waiting(c.Context(), store, w)
	list := changeList{make([]change, len(page.Items)), new(c.paging(w, page.Total))}
	for i := 0; i < len(page.Items) && err == nil; i++ {
		list.Tasks[i], err = changeOf(c.Context(), repo, store, page.Items[i])
	}
	return list, err
}

func oneChange(c *call) (changeList, error) {
	repo, store, t, err := c.task()
	if err != nil {
		return changeList{}, err
	}
	one, err := changeOf(c.Context(), repo, store, t)
	return changeList{Tasks: []change{one}}, err
}

// patch answers with a task's whole diff as plain text.
func patch(w http.ResponseWriter, c *call) error {
	repo, _, t, err := c.task()
	if err != nil {
		return err
	}
	text, err := diffOf(c.Context(), repo, t)
	if err == nil {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, text) // a write fails only if the client has gone
	}
	return err
}

type reviewView struct {
	frame
	// Change is nil if nothing waits.
	Change *change
	Diff   diff
	// Moved says that the task's commit is no longer the one on the person's screen.
	Moved bool

	// Queue is the waiting changes around this one. Earlier and Later count those left out on each side.
	Queue          []task.Task
	Earlier, Later int
	Deciding       map[string]bool
	// Place is the change's among all that wait, from 1. Previous and Next are its neighbours' ids.
	Place          int
	Previous, Next string
}

// home shows the review page if a change waits, and otherwise the work page. Outside a repository it shows the projects.
func (s *Server) home(c *call) (view, error) {
	_, store, err := c.tasks()
	if app.NotARepository(err) {
		c.URL = &url.URL{Path: "/projects"}
		return projectPage(c)
	}
	if err != nil {
		return nil, err
	}
	switch first, err := s.nextToReview(c.Context(), store, task.Task{}); {
	case err != nil:
		return nil, err
	case first.ID != "":
		c.SetPathValue("id", first.ID)
		return s.reviewPage(c)
	}
	c.URL = &url.URL{Path: "/work"} // its links and updates stay with the work when a change arrives
	return workPage(c)
}

func (s *Server) reviewPage(c *call) (view, error) {
	repo, store, err := c.tasks()
	if err != nil {
		return nil, err
	}
	v := &reviewView{
		frame:    frame{Title: "Review", Section: "review", Source: "/review", template: "review"},
		Deciding: s.notices.busyTasks(),
	}
	var t task.Task
	if id := c.PathValue("id"); id != "" {
		t, err = store.Get(c.Context(), id)
	} else {
		t, err = s.nextToReview(c.Context(), store, task.Task{})
	}
	if err != nil || t.ID == "" {
		return v, err
	}
	whole, err := c.flag("whole")
	if err != nil {
		return nil, err
	}
	shown, err := changeOf(c.Context(), repo, store, t)
	if err != nil {
		return nil, err
	}
	if v.Diff, err = parseDiff(shown.Diff, whole); err != nil {
		return nil, err
	}
	v.Title = first(t.Title)
	v.Change = &shown
	v.Source = local("/review/"+t.ID, url.Values{"seen": {t.Commit}})
	v.Moved = c.query.Has("seen") && c.query.Get("seen") != t.Commit
	return v, v.fillQueue(c.Context(), store, t)
}

func (v *reviewView) fillQueue(ctx context.Context, store *task.Store, t task.Task) error {
	before, err := store.CountBefore(ctx, t, task.Completed)
	if err != nil {
		return err
	}
	v.Earlier = max(0, before-pageSize/2)
	page, err := waiting(ctx, store, task.Window{Offset: v.Earlier, Limit: pageSize})
	v.Queue = page.Items
	v.Later = max(0, page.Total-v.Earlier-len(page.Items))
	v.Place = before + 1
	for i, other := range v.Queue {
		switch {
		case other.ID == t.ID || v.Deciding[other.ID]:
		case v.Earlier+i < before:
			v.Previous = other.ID
		case v.Next == "":
			v.Next = other.ID
		}
	}
	return err
}

// nextToReview returns the first undecided change after a task, or else the first of all. Its id is "" if there is none.
func (s *Server) nextToReview(ctx context.Context, store *task.Store, after task.Task) (task.Task, error) {
	before, err := store.CountBefore(ctx, after, task.Completed)
	if err != nil {
		return task.Task{}, err
	}
	deciding := s.notices.busyTasks()
	for _, offset := range []int{before, 0} {
		page, err := waiting(ctx, store, task.Window{Offset: offset, Limit: len(deciding) + 1})
		if at := slices.IndexFunc(page.Items, func(t task.Task) bool { return !deciding[t.ID] }); at >= 0 {
			return page.Items[at], nil
		}
		if err != nil {
			return task.Task{}, err
		}
	}
	return task.Task{}, nil
}
