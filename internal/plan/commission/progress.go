package commission

import (
	"context"
	"errors"
	"slices"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// Progress gives the status of each of a project's commissioned tracks, by the id of its
// task. A task that is not in the store has none, and it is an error if no task is.
func Progress(ctx context.Context, store *task.Store, p *project.Project) (map[string]project.Status, error) {
	statuses := map[string]project.Status{}
	for _, track := range p.Tracks {
		if track.Task == "" {
			continue
		}
		switch t, err := store.Get(ctx, track.Task); {
		case fault.HasClass(err, fault.ClassInput):
		case err != nil:
			return nil, err
		case t.ID == track.Task:
			statuses[t.ID] = trackStatus(t.Status)
		}
	}
	if len(statuses) == 0 {
		return nil, errors.New("they were commissioned in another clone, or with DOJO_DATABASE_URL set otherwise")
	}
	return statuses, nil
}

func trackStatus(s task.Status) project.Status {
	switch s {
	case task.Pending:
		return project.Pending
	case task.Claimed, task.Running:
		return project.InProgress
	case task.Completed, task.Accepted:
		return project.Completed
	default:
		return project.Blocked
	}
}

// Started moves on the projects that were waiting for work on their tracks to begin.
func Started(ctx context.Context, projects project.Store, result work.Result) error {
	moved := map[string]bool{}
	for _, t := range result.Tasks {
		if t.Project == "" || moved[t.Project] || !slices.Contains(result.Attempted, t.ID) {
			continue
		}
		moved[t.Project] = true
		if p, err := projects.Get(t.Project); err != nil || p.Phase != project.Commissioning {
			continue // tasks outlive a project that was moved or deleted
		}
		start := func(p *project.Project) error { return p.SetPhase(project.Implementing) }
		if _, err := projects.Update(ctx, t.Project, start); err != nil {
			return err
		}
	}
	return nil
}
