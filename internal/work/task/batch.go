package task

import (
	"context"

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
		b := batch{tx: x, given: bySource, ids: map[string][]string{}, entered: map[string]bool{}, added: []Task{}}
		for _, t := range tasks {
			if _, err := b.add(t.Source); err != nil {
				return err
			}
		}
		added = b.added
		return nil
	})
	return added, err
}

// A batch is one try at [Store.AddAll].
type batch struct {
	tx
	given map[string]Task
	// ids holds, for each source that has been dealt with, the tasks to wait for in its name.
	ids     map[string][]string
	entered map[string]bool
	added   []Task
}

// add stores the task of a source, after its dependencies, unless there is one. It returns the source's ids.
func (b *batch) add(source string) ([]string, error) {
	if ids, known := b.ids[source]; known {
		return ids, nil
	}
	if id := b.idFrom(source); id != "" {
		b.ids[source] = b.get(id).standIns()
		return b.ids[source], nil
	}
	t, given := b.given[source]
	if !given {
		return nil, nil
	}
	if b.entered[source] {
		return nil, fault.Input("cycle", "%s depends on itself, by way of other tasks", source)
	}
	b.entered[source] = true
	sources := t.DependsOn
	t.DependsOn = nil
	for _, dependency := range sources {
		ids, err := b.add(dependency)
		if err != nil {
			return nil, err
		}
		t.DependsOn = append(t.DependsOn, ids...)
	}
	t = b.insert(t)
	b.added = append(b.added, t)
	b.ids[source] = []string{t.ID}
	return b.ids[source], nil
}

// PendingFrom returns the ids of the pending tasks that were made from some sources.
func (s *Store) PendingFrom(ctx context.Context, sources []string) ([]string, error) {
	return read(ctx, s, func(x tx) (ids []string, _ error) {
		for _, source := range sources {
			if id := x.idFrom(source); id != "" && x.get(id).Status == Pending {
				ids = append(ids, id)
			}
		}
		return ids, nil
	})
}
