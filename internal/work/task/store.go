package task

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
)

// Add stores a new pending task. Its dependencies may be given as prefixes of ids.
// If its source already has a task, Add returns that one instead.
func (s *Store) Add(ctx context.Context, t Task) (added Task, err error) {
	err = s.write(ctx, func(x tx) error {
		if id := x.idFrom(t.Source); id != "" {
			added = x.get(id)
			return nil
		}
		if t.DependsOn, err = x.dependencies(t.DependsOn); err != nil {
			return err
		}
		added = x.insert(t)
		return nil
	})
	return added, err
}

// dependencies returns the ids to depend on, for a task that is to come after some that a person has named.
func (x tx) dependencies(prefixes []string) (ids []string, err error) {
	for _, prefix := range prefixes {
		named, err := x.find(prefix)
		if err != nil {
			return nil, err
		}
		if named.Status == Obsolete {
			ids = append(ids, named.DependsOn...) // it has no commit that holds their work
		}
		ids = append(ids, named.ID)
	}
	return ids, nil
}

// From returns the task that was made from a source, or nil.
func (s *Store) From(ctx context.Context, source string) (*Task, error) {
	return read(ctx, s, func(x tx) (*Task, error) {
		if id := x.idFrom(source); id != "" {
			return new(x.get(id)), nil
		}
		return nil, nil
	})
}

func (x tx) idFrom(source string) string {
	if source == "" {
		return ""
	}
	return db.Value[string](x.Tx, "id_from", x.repo, source)
}

// Get returns the task with the given id or unique prefix of one.
func (s *Store) Get(ctx context.Context, id string) (Task, error) {
	return read(ctx, s, func(x tx) (Task, error) { return x.find(id) })
}

// List returns the tasks with one of the statuses, or all if none is given, oldest first.
func (s *Store) List(ctx context.Context, statuses ...Status) ([]Task, error) {
	return read(ctx, s, func(x tx) ([]Task, error) { return x.list(statuses...), nil })
}

// Some returns the tasks with the given full ids, oldest first.
func (s *Store) Some(ctx context.Context, ids []string) ([]Task, error) {
	return read(ctx, s, func(x tx) ([]Task, error) {
		tasks := []Task{}
		for _, id := range ids {
			tasks = append(tasks, x.load("task", x.repo, id)...)
		}
		slices.SortFunc(tasks, bySeq)
		return tasks, nil
	})
}

func bySeq(a, b Task) int { return int(a.seq - b.seq) }

// ClaimedUnder returns the settings under which a task was last claimed.
func (s *Store) ClaimedUnder(ctx context.Context, id string) (config.Config, error) {
	return read(ctx, s, func(x tx) (cfg config.Config, _ error) {
		db.Rows(x.Tx, func(*struct{}) []any { return []any{db.JSON(&cfg)} }, "config", id)
		return cfg, nil
	})
}

// Expand replaces each @name with the ids of that project's tasks in the given
// statuses. The @ may be left off a name that is no task's id.
func (s *Store) Expand(ctx context.Context, names []string, statuses ...Status) ([]string, error) {
	return read(ctx, s, func(x tx) (ids []string, _ error) {
		for _, name := range names {
			project, marked := strings.CutPrefix(name, "@")
			var tracks []Task
			if _, err := x.find(name); err != nil && project != "" {
				tracks = x.load("tasks_of", x.repo, project)
			}
			if len(tracks) == 0 && !marked {
				ids = append(ids, name)
				continue
			}
			if len(tracks) == 0 {
				return nil, fault.Input("id",
					"no project named %q has tasks in this repository: "+
						"`dojo list` shows the projects, and `dojo commission` makes a project's tasks", project)
			}
			tracks = slices.DeleteFunc(tracks, func(t Task) bool { return !slices.Contains(statuses, t.Status) })
			if len(tracks) == 0 {
				return nil, fault.Input("id",
					"the project %s has no %s track in this repository: see `dojo status @%s`", project, statuses[0], project)
			}
			for _, t := range tracks {
				ids = append(ids, t.ID)
			}
		}
		return ids, nil
	})
}

// OfProject returns a project's tasks, oldest first.
func (s *Store) OfProject(ctx context.Context, project string) ([]Task, error) {
	return read(ctx, s, func(x tx) ([]Task, error) { return x.load("tasks_of", x.repo, project), nil })
}

// CountHeld returns the number of pending tasks that are [Task.Held].
func (s *Store) CountHeld(ctx context.Context) (int, error) {
	return read(ctx, s, func(x tx) (int, error) { return db.Value[int](x.Tx, "count_held", x.repo), nil })
}

// Counts returns the number of tasks in every status.
func (s *Store) Counts(ctx context.Context) (map[Status]int, error) {
	type row struct {
		status Status
		n      int
	}
	return read(ctx, s, func(x tx) (map[Status]int, error) {
		counts := map[Status]int{}
		for _, status := range Statuses() {
			counts[status] = 0
		}
		for _, r := range db.Rows(x.Tx, func(r *row) []any { return []any{&r.status, &r.n} }, "count_by_status", x.repo) {
			counts[r.status] = r.n
		}
		return counts, nil
	})
}
