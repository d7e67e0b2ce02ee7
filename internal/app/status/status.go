// Package status makes the overview that every door shows.
package status

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/task"
)

// An Overview is where things stand, and what to do next.
type Overview struct {
	Project    *Project    `json:"project"`
	Repository *Repository `json:"repository"`
	// Next is the most useful command to run.
	Next string `json:"next"`
}

// Repository is the state of the work in one repository.
type Repository struct {
	Root   string              `json:"root"`
	Branch string              `json:"branch"`
	Tasks  map[task.Status]int `json:"tasks"`
	// Actors are those at work.
	Actors   []task.Actor     `json:"actors"`
	Pauses   []task.Pause     `json:"pauses"`
	LastScan *task.ScanRecord `json:"last_scan"`
	// Spent covers the last 24 hours.
	Spent   task.Spend `json:"spent"`
	Trusted bool       `json:"trusted"`
	// WarmBytes is the size of its checkouts that are kept between runs.
	WarmBytes int64 `json:"warm_bytes"`
}

// A Clone is the repository that an overview is about.
type Clone struct {
	Repo  *git.Repo
	Tasks *task.Store
	// Trusted means that the commands in its settings are.
	Trusted bool
	Warm    []workspace.Warm
}

// Of returns the overview of a clone, which is nil outside a repository, and of
// a project. If id is "", that is the one at hand, if there is one.
func Of(ctx context.Context, here *Clone, projects project.Store, id string) (overview Overview, err error) {
	overview = Overview{Next: "dojo demo"}
	if here != nil {
		if overview, err = ofClone(ctx, here.Repo, here.Tasks, here.Trusted); err != nil {
			return overview, err
		}
		for _, w := range here.Warm {
			if w.Here {
				overview.Repository.WarmBytes += w.Bytes
			}
		}
	}
	named := id != ""
	if !named {
		if id, err = projects.DefaultID(); err != nil {
			return overview, err
		}
	}
	p, err := projects.View(ctx, id)
	switch {
	case errors.Is(err, project.ErrNoActive):
		return overview, nil
	case err != nil:
		return overview, err
	}
	overview.add(p, named)
	return overview, nil
}

func ofClone(ctx context.Context, repo *git.Repo, store *task.Store, trusted bool) (Overview, error) {
	ref, err := repo.Branch(ctx)
	if err != nil {
		return Overview{}, err
	}
	r := &Repository{Root: repo.Root, Branch: strings.TrimPrefix(ref, "refs/heads/"), Trusted: trusted}
	if r.Tasks, err = store.Counts(ctx); err != nil {
		return Overview{}, err
	}
	if r.Actors, err = store.Actors(ctx); err != nil {
		return Overview{}, err
	}
	r.Actors = slices.DeleteFunc(r.Actors, func(a task.Actor) bool { return a.Task == "" })
	if r.Pauses, err = store.Pauses(ctx); err != nil {
		return Overview{}, err
	}
	if r.LastScan, err = store.LastScan(ctx); err != nil {
		return Overview{}, err
	}
	r.Spent, err = store.SpentInDay(ctx)
	return Overview{Repository: r, Next: r.next()}, err
}

func (r *Repository) next() string {
	switch {
	case !r.Trusted:
		return "dojo trust"
	case r.Tasks[task.Completed] > 0:
		return "dojo review"
	case r.Tasks[task.Claimed]+r.Tasks[task.Running] > 0:
		return "dojo agents"
	case r.Tasks[task.Blocked]+r.Tasks[task.Failed] > 0 && r.Tasks[task.Pending] == 0:
		return "dojo task list --status blocked,failed"
	case r.Tasks[task.Pending] > 0 || r.LastScan != nil && len(r.LastScan.Held) > 0:
		return "dojo work"
	}
	return idleNext
}

// idleNext is the next step in a repository where nothing waits.
const idleNext = "dojo check"

func (r *Repository) idle() bool { return r.next() == idleNext }
