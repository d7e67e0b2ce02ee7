package task

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/sys/db"
)

// Verified returns the completed tasks and, with them, the delivered tasks that
// they build on. A branch need not have the commit of one that went to
// another branch, or to a pull request.
func (s *Store) Verified(ctx context.Context) ([]Task, error) {
	return read(ctx, s, func(x tx) ([]Task, error) { return x.withDependencies(x.list(Completed)), nil })
}

// Beneath returns the verified tasks that a task builds on, in order: its
// dependencies, those that wait on its files or in its project, and all of theirs.
func (s *Store) Beneath(ctx context.Context, t Task) ([]Task, error) {
	return read(ctx, s, func(x tx) ([]Task, error) {
		var related []Task
		if t.Path != "" || t.Project != "" {
			related = x.load("completed_beside", x.repo, t.Path, t.Project)
		}
		all := x.withDependencies(append(x.withOverlapping(t, related), t))
		others := slices.DeleteFunc(all, func(other Task) bool { return other.ID == t.ID })
		return InOrder(others, func(Task) bool { return true }), nil
	})
}

// withDependencies adds to some tasks the verified ones that they depend on, however indirectly.
func (x tx) withDependencies(tasks []Task) []Task {
	seen := map[string]bool{}
	for _, t := range tasks {
		seen[t.ID] = true
	}
	for i := 0; i < len(tasks); i++ {
		for _, id := range tasks[i].DependsOn {
			if seen[id] {
				continue
			}
			seen[id] = true
			if t := x.get(id); t.Status.Verified() {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks
}

// Needed reports whether a task that is still open depends on this one, however indirectly.
func (s *Store) Needed(ctx context.Context, id string) (bool, error) {
	return read(ctx, s, func(x tx) (bool, error) { return db.Value[int](x.Tx, "count_open_dependants", id) > 0, nil })
}
