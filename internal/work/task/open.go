package task

import (
	"context"
	"embed"
	"time"

	"github.com/dojo/dojo/internal/sys/db"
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
	// now is nil when the database's own clock is used.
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

// Alone runs do while no other clone that shares the store is inside Alone. It blocks no other reads or writes.
func (s *Store) Alone(ctx context.Context, do func() error) error {
	if s.db.Server == nil {
		return do()
	}
	return s.db.Alone(ctx, "deciding "+s.repo, do)
}

// Now returns the time on the clock that leases, throttles and budgets go by.
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	return read(ctx, s, func(x tx) (time.Time, error) { return x.now, nil })
}
