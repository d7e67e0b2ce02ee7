package task

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/db"
)

// Settling is like [Store.Alone], with a second lock. That one is never held while tests run, so nobody waits long for it.
func (s *Store) Settling(ctx context.Context, do func() error) error {
	if s.db.Server == nil {
		return do()
	}
	return s.db.Alone(ctx, "settling "+s.repo, do)
}

// Waiting returns the oldest of the tasks that wait for review, with only what a list of them needs: their
// titles, agents, costs, commits, receipts and dependencies. A limit of zero is no limit.
func (s *Store) Waiting(ctx context.Context, limit int) ([]Task, error) {
	return read(ctx, s, func(x tx) ([]Task, error) {
		tasks := db.Rows(x.Tx, func(t *Task) []any {
			return []any{
				&t.ID, &t.seq, &t.Title, (*string)(&t.Status), &t.Agent, &t.Commit, &t.Lease,
				db.Time(&t.CompletedAt.Time), db.JSON(&t.Receipt), &t.CostUSD, &t.dependencies,
			}
		}, "waiting", x.repo, Window{Limit: limit}.limit())
		for i := range tasks {
			tasks[i].readDependencies()
		}
		return tasks, nil
	})
}

// Unmet returns the first of a task's dependencies that has no work to build on, or "" if all have.
func (t Task) Unmet() (string, Status) {
	for pair := range strings.FieldsSeq(t.dependencies) {
		if id, status, _ := strings.Cut(pair, "="); !Status(status).Met() {
			return id, Status(status)
		}
	}
	return "", ""
}

// Dependants returns the open tasks that build on one, however indirectly, oldest first.
func (s *Store) Dependants(ctx context.Context, id string) ([]Task, error) {
	return read(ctx, s, func(x tx) ([]Task, error) {
		found, seen := []Task{}, map[string]bool{}
		for queue := db.Column[string](x.Tx, "dependants", id); len(queue) > 0; queue = queue[1:] {
			if seen[queue[0]] {
				continue
			}
			seen[queue[0]] = true
			queue = append(queue, db.Column[string](x.Tx, "dependants", queue[0])...)
			if t := x.get(queue[0]); t.Status.Open() {
				found = append(found, t)
			}
		}
		slices.SortFunc(found, bySeq)
		return found, nil
	})
}

// LastRevision returns the note with which a task was last sent back, by a person or from its pull request,
// and the commit that it had then. The note is "" if it never was.
func (s *Store) LastRevision(ctx context.Context, id string) (note, commit string, err error) {
	err = s.db.Read(ctx, func(t *db.Tx) error {
		db.Rows(t, func(*struct{}) []any { return []any{&note, &commit} }, "last_revision", id)
		return nil
	})
	return note, commit, err
}

// ForFindings returns the latest task of each of some findings that has had one, by the finding's id.
func (s *Store) ForFindings(ctx context.Context, ids []string) (map[string]Brief, error) {
	return read(ctx, s, func(x tx) (map[string]Brief, error) {
		tasks := map[string]Brief{}
		fields := func(b *Brief) []any { return []any{&b.ID, (*string)(&b.Status), &b.Title, &b.Reason} }
		for _, id := range ids {
			for _, latest := range db.Rows(x.Tx, fields, "task_for_finding", x.repo, id) {
				tasks[id] = latest
			}
		}
		return tasks, nil
	})
}
