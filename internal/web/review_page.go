package web

import (
	"cmp"
	"net/url"
	"strconv"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

type reviewView struct {
	frame
	// Change is nil if nothing waits.
	Change *change
	// Diff is the whole change, and Since what differs from the commit that was sent back.
	Diff, Since diff
	// Moved says that the task's commit is no longer the one on the person's screen.
	Moved bool
	// Obstacle says why it cannot land. Accept is set if it is about to.
	Obstacle   string
	Accept     *land.Accept
	Dependants []task.Task

	Groups []reviewGroup
	// Later counts the changes that are in no group yet.
	Later int
	// Proven holds the commits that accepting all would land.
	Proven []string
	// Place is the change's among the Undecided, from 1, or 0. Previous and Next are its neighbours' ids.
	Place, Undecided int
	Previous, Next   string
}

// home shows the review page if a change waits, and otherwise the work page. Outside a repository it shows the projects.
func (s *Server) home(c *call) (view, error) {
	list, err := c.reviewList()
	switch {
	case app.NotARepository(err):
		c.URL = &url.URL{Path: "/projects"}
		return projectPage(c)
	case err != nil:
		return nil, err
	case len(list.undecided()) > 0:
		return c.reviewView(list)
	}
	c.URL = &url.URL{Path: "/work"} // its links and updates stay with the work when a change arrives
	return s.workPage(c)
}

func reviewPage(c *call) (view, error) {
	list, err := c.reviewList()
	if err != nil {
		return nil, err
	}
	return c.reviewView(list)
}

// reviewView shows the change that the address names, or else the first of the list.
func (c *call) reviewView(list reviewList) (view, error) {
	v := &reviewView{frame: frame{Title: "Review", Section: "review", Source: "/review", template: "review"}}
	if c.PathValue("id") == "" {
		if len(list.undecided()) == 0 {
			return v, nil
		}
		c.SetPathValue("id", list[0].ID)
	}
	store, t, err := c.task()
	if err != nil {
		return nil, err
	}
	shown, err := c.change(t)
	if err != nil {
		return nil, err
	}
	if v.Diff, err = shown.layOut(false, usualLines); err != nil {
		return nil, err
	}
	if v.Since, err = shown.layOut(true, usualLines); err != nil {
		return nil, err
	}
	v.Title = first(t.Title)
	v.Change = &shown
	v.Source = localURL("/review/"+t.ID, url.Values{"seen": {t.Commit}})
	v.Moved = c.query.Has("seen") && c.query.Get("seen") != t.Commit
	v.Accept = c.accepts().of(t)
	v.place(list, t)
	if len(list) == mostTriaged {
		counts, err := store.Counts(c.Context())
		if err != nil {
			return nil, err
		}
		v.Later = max(0, counts[task.Completed]-len(list))
	}
	v.Dependants, err = store.Dependants(c.Context(), t.ID)
	return v, err
}

// place fills in the list, and where a task stands in it.
func (v *reviewView) place(list reviewList, t task.Task) {
	at := list.index(t.ID)
	if at >= 0 {
		v.Obstacle = list[at].Obstacle
	}
	v.Groups = list.groups(at)
	v.Proven = commitsOf(list.proven())

	list = list.undecided()
	at = list.index(t.ID)
	v.Place, v.Undecided = at+1, len(list)
	if at > 0 {
		v.Previous = list[at-1].ID
	}
	if at+1 < len(list) {
		v.Next = list[at+1].ID
	}
}

// shownCommit is the one whose diff the change has.
func (ch change) shownCommit() string { return cmp.Or(ch.Commit, ch.Draft) }

type fileView struct {
	frame
	Task task.Task
	File *diffFile
}

// filePage shows one file of a change. The review page takes it from there when a person asks for it.
func filePage(c *call) (view, error) {
	since, err := c.flag("since")
	if err != nil {
		return nil, err
	}
	lines, err := c.number("lines", moreLines, 1, mostLines)
	if err != nil {
		return nil, err
	}
	_, t, err := c.task()
	if err != nil {
		return nil, err
	}
	shown, err := c.change(t)
	if err != nil {
		return nil, err
	}
	if c.query.Has("commit") && c.query.Get("commit") != shown.shownCommit() {
		return nil, fault.Refused("stale", "task %s has moved on, and no longer has the commit that you were reading", t.ID)
	}
	d, err := shown.layOut(since, 0)
	if err != nil {
		return nil, err
	}
	index, err := strconv.Atoi(c.PathValue("index"))
	if err != nil || index < 0 || index >= len(d.Files) {
		return nil, fault.Input("route", "task %s has no file %.20q", t.ID, c.PathValue("index"))
	}
	file := d.Files[index]
	file.draw(lines)
	return &fileView{frame{Title: first(file.Path), Section: "review", template: "file"}, t, file}, nil
}
