package commission

import (
	"context"
	"errors"
	"sync"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// Progress gives the work on each of a project's commissioned tracks, by the id of its task. A task that is
// not in the store has none, and it is an error if no task is. trusted reports whether a task's commands may run.
func Progress(
	ctx context.Context, store *task.Store, p *project.Project, trusted func(task.Task) bool,
) (map[string]project.Work, error) {
	progress := map[string]project.Work{}
	for _, track := range p.Tracks {
		if track.Task == "" {
			continue
		}
		switch t, err := store.Get(ctx, track.Task); {
		case fault.HasClass(err, fault.ClassInput): // the store has no such task
		case err != nil:
			return nil, err
		case t.ID == track.Task: // Get also takes a prefix of an id
			progress[t.ID] = project.Work{Status: t.Status, Reason: t.Reason, Waiting: t.Waiting, Trusted: trusted(t)}
		}
	}
	if len(progress) == 0 {
		return nil, errors.New("they were commissioned in another clone, or with DOJO_DATABASE_URL set otherwise")
	}
	return progress, nil
}

// Follow returns a reporter that passes events on, and moves a project to the
// phase implementing at the first news that one of its tracks has been taken on.
func Follow(ctx context.Context, projects project.Store, report func(attempt.Event)) func(attempt.Event) {
	var seen sync.Map
	return func(e attempt.Event) {
		t := e.Task
		worked := t.Status.Leased() || e.Kind == attempt.Ended && t.Lease > 0
		if t.Project != "" && worked {
			if _, again := seen.LoadOrStore(t.Ref(""), true); !again {
				startImplementing(context.WithoutCancel(ctx), projects, t.Project)
			}
		}
		report(e)
	}
}

func startImplementing(ctx context.Context, projects project.Store, id string) {
	if p, err := projects.Get(id); err != nil || p.Phase == project.Implementing {
		return // tasks outlive a project that was moved or deleted
	}
	start := func(p *project.Project) error { return p.SetPhase(project.Implementing) }
	if _, err := projects.Update(ctx, id, start); err != nil {
		projects.Warn("the project's phase was not moved on: " + err.Error())
	}
}
