package task

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
)

// AddAll stores tasks that come from elsewhere, all or none. Each has a Source,
// and its DependsOn holds the sources of others. A source that already has a
// task gets no second one. It returns the tasks that it added.
func (s *Store) AddAll(ctx context.Context, tasks []Task) (added []Task, err error) {
	bySource := make(map[string]Task, len(tasks))
	for _, t := range tasks {
		bySource[t.Source] = t
	}
	err = s.write(ctx, func(x tx) error {
		added = []Task{}
		var add func(source string, path []string) (string, error)
		add = func(source string, path []string) (string, error) {
			t, given := bySource[source]
			if id := db.Value[string](x.Tx, "id_from", x.repo, source); id != "" || !given {
				return id, nil
			}
			if at := slices.Index(path, source); at >= 0 {
				cycle := strings.Join(append(path[at:], source), " -> ")
				return "", fault.Input("cycle", "these depend on one another in a circle: %s", cycle)
			}
			var ids []string
			for _, dependency := range t.DependsOn {
				id, err := add(dependency, append(path, source))
				if err != nil {
					return "", err
				}
				if id != "" {
					ids = append(ids, id)
				}
			}
			t.DependsOn = ids
			added = append(added, x.insert(t))
			return added[len(added)-1].ID, nil
		}
		for _, t := range tasks {
			if _, err := add(t.Source, nil); err != nil {
				return err
			}
		}
		return nil
	})
	return added, err
}
