package work

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/work/task"
)

// Untrusted lists the acceptance commands that may soon run here and that the user has yet to
// trust, each to be granted as a whole. A model, a tool call or an import supplied them.
func (q *Queue) Untrusted(ctx context.Context) ([][]string, error) {
	tasks, err := q.store.List(ctx, task.Pending)
	if err != nil {
		return nil, err
	}
	if q.shared {
		verified, err := q.verifiedElsewhere(ctx, tasks)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, verified...)
	}

	var grants [][]string
	for _, t := range tasks {
		grant := t.Spec.Trust()
		listed := slices.ContainsFunc(grants, func(other []string) bool { return slices.Equal(other, grant) })
		if !listed && !q.trust.Trusted(grant) {
			grants = append(grants, grant)
		}
	}
	return grants, nil
}

// verifiedElsewhere returns the tasks whose commands may run again here, though another machine did
// the work: those that wait to land, and the landed tracks of the projects that have pending ones.
func (q *Queue) verifiedElsewhere(ctx context.Context, pending []task.Task) ([]task.Task, error) {
	tasks, err := q.store.Verified(ctx)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for _, t := range pending {
		if t.Project == "" || seen[t.Project] {
			continue
		}
		seen[t.Project] = true
		tracks, err := q.store.OfProject(ctx, t.Project)
		if err != nil {
			return nil, err
		}
		for _, track := range tracks {
			if track.Status.Delivered() {
				tasks = append(tasks, track)
			}
		}
	}
	return tasks, nil
}
