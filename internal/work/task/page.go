package task

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Filter selects tasks by status and by type, in any letter case. An empty list selects all.
type Filter struct {
	Statuses []Status
	Types    []string
}

// ParseFilter returns the filter for the names that a person gave.
func ParseFilter(statuses, types []string) (Filter, error) {
	f := Filter{Types: types}
	for _, name := range statuses {
		status := Status(strings.ToLower(name))
		if !slices.Contains(Statuses(), status) {
			return f, fault.Input("usage", "there is no status %.80q: choose from %v", name, Statuses())
		}
		f.Statuses = append(f.Statuses, status)
	}
	return f, nil
}

// args returns the first three parameters of the queries that filter.
func (f Filter) args(x tx, more ...any) []any {
	return append([]any{x.repo, betweenCommas(f.Statuses), strings.ToUpper(betweenCommas(f.Types))}, more...)
}

func betweenCommas[T ~string](words []T) (list string) {
	for _, word := range words {
		list += "," + string(word) + ","
	}
	return list
}

func (x tx) count(f Filter) (total int) {
	if len(f.Types) > 0 {
		return db.Value[int](x.Tx, "count_matching", f.args(x)...)
	}
	for _, status := range Statuses() {
		if len(f.Statuses) == 0 || slices.Contains(f.Statuses, status) {
			total += db.Value[int](x.Tx, "count_in_status", x.repo, status)
		}
	}
	return total
}

// A Window is a stretch of a list. A Limit of zero is no limit.
type Window struct{ Offset, Limit int }

func (w Window) limit() int64 {
	if w.Limit <= 0 {
		return math.MaxInt64
	}
	return int64(w.Limit)
}

// A Page is a window's part of a list, and the length of the whole.
type Page[T any] struct {
	Items []T
	Total int
}

// Newest returns some of the tasks that pass a filter, newest first.
func (s *Store) Newest(ctx context.Context, f Filter, w Window) (Page[Task], error) {
	return s.page(ctx, "newest_page", f, w)
}

// Oldest returns some of the tasks that pass a filter, oldest first, which puts each after its dependencies.
func (s *Store) Oldest(ctx context.Context, f Filter, w Window) (Page[Task], error) {
	return s.page(ctx, "oldest_page", f, w)
}

func (s *Store) page(ctx context.Context, query string, f Filter, w Window) (Page[Task], error) {
	return read(ctx, s, func(x tx) (Page[Task], error) {
		return Page[Task]{x.load(query, f.args(x, w.limit(), w.Offset)...), x.count(f)}, nil
	})
}

// indexedText is how much of a title or a reason the index tasks_in_brief holds.
const indexedText = 200

// A Brief is as much of a task as a line in a list shows, and far cheaper to read.
type Brief struct {
	ID     string
	Status Status
	Title  string
	Reason string
}

// Brief returns the task in brief.
func (t Task) Brief() Brief { return Brief{t.ID, t.Status, t.Title, t.Reason} }

// Briefs returns the newest tasks that pass a filter, oldest first. A limit of zero is no limit.
func (s *Store) Briefs(ctx context.Context, f Filter, limit int) (Page[Brief], error) {
	return read(ctx, s, func(x tx) (Page[Brief], error) {
		briefs := db.Rows(x.Tx, func(b *Brief) []any { return []any{&b.ID, (*string)(&b.Status), &b.Title, &b.Reason} },
			"briefs", f.args(x, Window{Limit: limit}.limit())...)
		slices.Reverse(briefs)
		unmet := map[string]string{}
		fields := func(t *Task) []any { return []any{&t.ID, &t.dependencies} }
		for _, t := range db.Rows(x.Tx, fields, "unmet_dependencies", x.repo) {
			unmet[t.ID] += " " + t.dependencies
		}
		for i, b := range briefs {
			if max(len(b.Title), len(b.Reason)) >= indexedText {
				db.Rows(x.Tx, func(*struct{}) []any { return []any{&briefs[i].Title, &briefs[i].Reason} }, "whole_texts", b.ID)
			}
			if dependencies := unmet[b.ID]; dependencies != "" {
				t := Task{Status: b.Status, Reason: briefs[i].Reason, dependencies: dependencies}
				t.readDependencies()
				briefs[i].Reason = t.Reason
			}
		}
		if limit > 0 && len(briefs) == limit {
			return Page[Brief]{briefs, x.count(f)}, nil
		}
		return Page[Brief]{briefs, len(briefs)}, nil
	})
}

// Prerequisites returns the completed tasks that t builds on, and that accepting it lands first.
func (s *Store) Prerequisites(ctx context.Context, t Task) ([]Task, error) {
	return read(ctx, s, func(x tx) ([]Task, error) {
		found, seen := []Task{}, map[string]bool{}
		for queue := slices.Clone(t.DependsOn); len(queue) > 0; queue = queue[1:] {
			if id := queue[0]; !seen[id] {
				dependency := x.get(id)
				seen[id] = true
				queue = append(queue, dependency.DependsOn...)
				if dependency.Status == Completed {
					found = append(found, dependency)
				}
			}
		}
		return InOrder(found, func(Task) bool { return true }), nil
	})
}

// Retryable reports whether [Store.Retry] reopens a task in this status.
func (s Status) Retryable() bool { return slices.Contains(retryable(), s) }
