package web

import (
	"io"
	"net/http"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// changesPerPage is small, since each change has its diff.
const changesPerPage = 20

// A change is a task with what a reviewer reads.
type change struct {
	task.Task
	Findings []check.Finding `json:"findings"`
	Diff     string          `json:"diff"`
	Exam     *task.Exam      `json:"exam"`
	// LandsWith are the dependencies that accepting it lands first.
	LandsWith []task.Task `json:"lands_with"`
	// Rework is set if a person has sent it back before.
	Rework *land.Rework `json:"rework,omitempty"`
}

func (c *call) change(t task.Task) (shown change, err error) {
	_, store, err := c.tasks()
	if err != nil {
		return shown, err
	}
	review, err := c.review()
	if err != nil {
		return shown, err
	}
	shown = change{Task: t, Findings: append([]check.Finding{}, t.Spec.Findings...)}
	if shown.Diff, err = review.Diff(c.Context(), t); err != nil {
		return shown, err
	}
	if shown.Exam, err = review.Exam(c.Context(), t); err != nil {
		return shown, err
	}
	if shown.Rework, err = review.Rework(c.Context(), t); err != nil {
		return shown, err
	}
	shown.LandsWith, err = store.Prerequisites(c.Context(), t)
	return shown, err
}

type changeList struct {
	Tasks []change `json:"tasks"`
	// Needs says, by id, what each change that waits needs of a person, whether or not it is in this part of the list.
	Needs map[string]land.Need `json:"needs"`
	// Proven holds the commits of those that need nothing.
	Proven []string `json:"proven"`
	paging
}

func listChanges(c *call) (changeList, error) {
	w, err := c.window(changesPerPage)
	if err != nil {
		return changeList{}, err
	}
	_, store, err := c.tasks()
	if err != nil {
		return changeList{}, err
	}
	all, err := c.reviewList()
	if err != nil {
		return changeList{}, err
	}
	page, err := store.Oldest(c.Context(), task.Filter{Statuses: []task.Status{task.Completed}}, w)
	if err != nil {
		return changeList{}, err
	}
	list := changeList{
		Tasks:  make([]change, len(page.Items)),
		Needs:  map[string]land.Need{},
		Proven: commitsOf(all.proven()),
		paging: c.paging(w, page.Total),
	}
	for _, listed := range all {
		list.Needs[listed.ID] = listed.Need
	}
	for i, t := range page.Items {
		if list.Tasks[i], err = c.change(t); err != nil {
			return changeList{}, err
		}
	}
	return list, nil
}

func oneChange(c *call) (map[string][]change, error) {
	_, t, err := c.task()
	if err != nil {
		return nil, err
	}
	one, err := c.change(t)
	return map[string][]change{"tasks": {one}}, err
}

// patch answers with a task's whole diff as plain text.
func patch(w http.ResponseWriter, c *call) error {
	_, t, err := c.task()
	if err != nil {
		return err
	}
	shown, err := c.change(t)
	if err == nil {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, shown.Diff) // a write fails only if the client has gone
	}
	return err
}
