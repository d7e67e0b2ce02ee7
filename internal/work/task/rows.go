package task

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
)

func (x tx) insert(t Task) Task {
	for t.ID == "" || db.Value[int](x.Tx, "id_taken", t.ID) > 0 {
		id := make([]byte, 4)
		_, _ = rand.Read(id) // it never fails
		t.ID = hex.EncodeToString(id)
	}
	x.Exec("insert_task", x.repo, t.ID, t.Type, t.Path, module(t.Path), t.Title, t.Posture, t.Origin, t.Critical, t.Held,
		db.JSON(&t.Spec), db.Time(&x.now), t.Fixable, t.Base, t.Target, t.Project, t.Source)
	for _, f := range t.Spec.Findings {
		x.Exec("insert_finding", t.ID, f.ID)
	}
	for _, id := range t.DependsOn {
		x.Exec("insert_dependency", t.ID, id)
	}
	return x.get(t.ID)
}

// module is the first directory of a path.
func module(path string) string {
	if dir, _, ok := strings.Cut(path, "/"); ok {
		return dir
	}
	return "."
}

func (x tx) find(prefix string) (Task, error) {
	start := strings.ToLower(prefix)
	ids := db.Column[string](x.Tx, "ids_like", x.repo, start)
	// A database whose collation ignores punctuation also returns ids that lack the prefix.
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, start) })
	switch {
	case prefix == "" || len(ids) == 0:
		return Task{}, fault.Input("id", "there is no task %q: `dojo task list` shows them", prefix)
	case len(ids) > 1:
		return Task{}, fault.Input("id", "%q could be any of the tasks %s: give more of the id", prefix, strings.Join(ids, ", "))
	}
	return x.get(ids[0]), nil
}

func (x tx) get(id string) Task {
	if found := x.load("task", x.repo, id); len(found) > 0 {
		return found[0]
	}
	return Task{}
}

func (x tx) list(statuses ...Status) []Task {
	if len(statuses) == 0 {
		return x.load("tasks", x.repo)
	}
	tasks := []Task{}
	for _, status := range Statuses() {
		if slices.Contains(statuses, status) {
			tasks = append(tasks, x.load("tasks_in", x.repo, status)...)
		}
	}
	slices.SortFunc(tasks, bySeq)
	return tasks
}

func (x tx) load(query string, args ...any) []Task {
	tasks := db.Rows(x.Tx, func(t *Task) []any {
		return []any{
			&t.ID, &t.seq, &t.Type, &t.Path, &t.Title, &t.Posture, &t.Origin, &t.Critical, &t.Held,
			db.JSON(&t.Spec), db.Time(&t.CreatedAt.Time),
			&t.Status, &t.Reason, &t.Fixable, &t.Agent, &t.Base, &t.Target, &t.Branch, &t.Commit, db.JSON(&t.Receipt),
			&t.Draft, &t.DraftReady, &t.round, &t.lostLeases, &t.conflicts,
			db.Time(&t.ClaimedAt.Time), db.Time(&t.CompletedAt.Time),
			&t.Lease, &t.holder, &t.Actor, db.Time(&t.heartbeatAt), &t.heartbeatMS,
			&t.reserved.USD, &t.reserved.Tokens, &t.PullRequest,
			db.JSON(&t.Account), db.JSON(&t.Proposal), &t.Project, &t.Source, &t.Attempts, &t.CostUSD, &t.ExamCostUSD, &t.dependencies,
		}
	}, query, args...)
	for i := range tasks {
		t := &tasks[i]
		t.Kind, t.Body, t.Summary = cmp.Or(t.Spec.Kind, referee.Change), t.Spec.Body, t.Account.Summary
		t.readDependencies()
	}
	return tasks
}

// readDependencies derives the wait from the dependencies' present statuses, so that it is never stale.
func (t *Task) readDependencies() {
	t.DependsOn = []string{}
	for pair := range strings.FieldsSeq(t.dependencies) {
		id, status, _ := strings.Cut(pair, "=")
		t.DependsOn = append(t.DependsOn, id)
		if !Status(status).Met() && t.Status == Pending && !t.Waiting {
			t.Waiting, t.Reason = true, fmt.Sprintf("it depends on %s, which is %s", id, status)
			if s := Status(status); !s.Leased() && s != Pending {
				t.Reason += ": retry that task, or cancel this one"
			}
		}
	}
}

// save writes everything about a task that can change.
func (x tx) save(t Task) Task {
	x.Exec("update_task", t.ID, t.Status, t.Reason, t.Fixable, t.Agent, t.Base, t.Target, t.Branch, t.Commit,
		db.JSON(&t.Receipt), t.Draft, t.DraftReady, t.round, t.lostLeases, t.conflicts,
		db.Time(&t.ClaimedAt.Time), db.Time(&t.CompletedAt.Time), t.Lease, t.holder, t.Actor, db.Time(&t.heartbeatAt),
		t.heartbeatMS, t.reserved.USD, t.reserved.Tokens, t.PullRequest, db.JSON(&t.Account), db.JSON(&t.Proposal))
	return x.get(t.ID)
}
