package task

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/config"
	"github.com/dojo/dojo/internal/db"
	"github.com/dojo/dojo/internal/fault"
)

//go:embed migrations queries
var files embed.FS

// localRepo is the repository key in a clone's own database, which holds no
// other repository and must stay valid when the clone moves.
const localRepo = "."

// A Store holds the tasks of one repository. It is safe for concurrent use.
type Store struct {
	db   *db.DB
	repo string
	// now is nil where the database's clock rules.
	now func() time.Time
}

// Open opens the store in the SQLite file at path.
func Open(ctx context.Context, path string, now func() time.Time) (*Store, error) {
	database, err := db.Open(ctx, path, files)
	if err != nil {
		return nil, err
	}
	return &Store{database, localRepo, now}, nil
}

// Close closes a store that was opened in a file. One in a [Shared] database is closed with that.
func (s *Store) Close() error {
	if s.db.Server != nil {
		return nil
	}
	return s.db.Close()
}

// Shared is a PostgreSQL database that holds the tasks of many repositories.
type Shared struct {
	*db.DB
	// Now, if set, takes the place of the database's clock.
	Now func() time.Time
}

// Connect opens the shared database at a URL.
func Connect(ctx context.Context, url string) (*Shared, error) {
	database, err := db.Connect(ctx, url, files)
	if err != nil {
		return nil, err
	}
	return &Shared{DB: database}, nil
}

// Store returns the store of the repository with a key.
func (s *Shared) Store(repo string) *Store { return &Store{s.DB, repo, s.Now} }

// A tx is a transaction on one repository's tasks, at one moment.
type tx struct {
	*db.Tx
	repo string
	now  time.Time
}

func (s *Store) begin(t *db.Tx) tx {
	if s.now == nil {
		return tx{t, s.repo, t.Now}
	}
	return tx{t, s.repo, s.now()}
}

// write may run do more than once: see [db.DB.Write].
func (s *Store) write(ctx context.Context, do func(tx) error) error {
	return s.db.Write(ctx, s.repo, func(t *db.Tx) error { return do(s.begin(t)) })
}

func read[T any](ctx context.Context, s *Store, do func(tx) (T, error)) (value T, err error) {
	err = s.db.Read(ctx, func(t *db.Tx) (err error) {
		value, err = do(s.begin(t))
		return err
	})
	return value, err
}

// Now returns the time on the clock that leases, throttles and budgets go by.
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	return read(ctx, s, func(x tx) (time.Time, error) { return x.now, nil })
}

// Add stores a new pending task. Its dependencies may be given as prefixes of ids.
func (s *Store) Add(ctx context.Context, t Task) (added Task, err error) {
	err = s.write(ctx, func(x tx) error {
		t.DependsOn = slices.Clone(t.DependsOn)
		for i, prefix := range t.DependsOn {
			dependency, err := x.find(prefix)
			if err != nil {
				return err
			}
			t.DependsOn[i] = dependency.ID
		}
		added = x.insert(t)
		return nil
	})
	return added, err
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
			tracks = slices.DeleteFunc(tracks, func(t Task) bool { return !slices.Contains(statuses, t.Status) })
			if len(tracks) == 0 {
				return nil, fault.Input("id", "the project %s has no %s track in this repository: see `dojo status @%s`", project, statuses[0], project)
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
	// A collation that passes over punctuation offers more.
	ids := slices.DeleteFunc(db.Column[string](x.Tx, "ids_like", x.repo, start), func(id string) bool { return !strings.HasPrefix(id, start) })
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
			&t.ID, &t.seq, &t.Type, &t.Path, &t.Title, &t.Posture, &t.Origin, &t.Critical, &t.Held, db.JSON(&t.Spec), db.Time(&t.CreatedAt.Time),
			&t.Status, &t.Reason, &t.Fixable, &t.Agent, &t.Base, &t.Target, &t.Branch, &t.Commit, db.JSON(&t.Receipt),
			&t.Draft, &t.DraftReady, &t.round, &t.lostLeases, &t.conflicts, db.Time(&t.ClaimedAt.Time), db.Time(&t.CompletedAt.Time),
			&t.Lease, &t.holder, &t.Actor, db.Time(&t.heartbeatAt), &t.heartbeatMS, &t.reserved.USD, &t.reserved.Tokens, &t.PullRequest,
			&t.Project, &t.Source, &t.Attempts, &t.CostUSD, &t.dependencies,
		}
	}, query, args...)
	for i := range tasks {
		tasks[i].readDependencies()
	}
	return tasks
}

// readDependencies derives the wait from the dependencies' present statuses, so that it is never stale.
func (t *Task) readDependencies() {
	t.DependsOn = []string{}
	for pair := range strings.FieldsSeq(t.dependencies) {
		id, status, _ := strings.Cut(pair, "=")
		t.DependsOn = append(t.DependsOn, id)
		if met := Status(status) == Completed || Status(status) == Accepted; !met && t.Status == Pending && !t.Waiting {
			t.Waiting, t.Reason = true, fmt.Sprintf("it depends on %s, which is %s", id, status)
			if s := Status(status); !s.Leased() && s != Pending && s != Obsolete {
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
		t.heartbeatMS, t.reserved.USD, t.reserved.Tokens, t.PullRequest)
	return x.get(t.ID)
}
