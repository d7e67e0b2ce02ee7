// Package db opens dojo's database, on SQLite or PostgreSQL, brings its schema
// up to date and runs named queries on it.
package db

import (
	"context"
	"database/sql"
	"io/fs"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"

	"github.com/dojo/dojo/internal/sys/fault"
)

// A DB is an open database. It is safe for concurrent use, also by many processes.
//
// It is opened with files in which migrations/ holds goose migrations, and
// queries/ holds statements that each follow a line "-- name: NAME". One may
// begin with {NAME} to extend an earlier one.
type DB struct {
	// Server is the connection pool to PostgreSQL, or nil on SQLite.
	Server *pgxpool.Pool

	// path is that of the SQLite file.
	path    string
	pool    *sql.DB
	queries map[string]string
}

// Close closes the database.
func (d *DB) Close() error {
	if d.Server != nil {
		defer d.Server.Close()
	}
	return d.pool.Close()
}

func (d *DB) migrations(dialect goose.Dialect, files fs.FS) (*goose.Provider, error) {
	migrations, err := fs.Sub(files, "migrations")
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(dialect, d.pool, migrations, goose.WithDisableGlobalRegistry(true))
}

// migrate brings the schema up to date. The caller keeps other processes from doing the same meanwhile.
func migrate(ctx context.Context, provider *goose.Provider, name string) error {
	current, latest, err := provider.GetVersions(ctx)
	if err == nil && current < latest {
		_, err = provider.Up(ctx)
	}
	switch {
	case err != nil:
		return fault.Outside("database", "cannot open the database %s: %w", name, err)
	case current > latest:
		return fault.Input("version", "%s has format %d, and this dojo knows formats up to %d: install a newer dojo", name, current, latest)
	}
	return nil
}

func readQueries(files fs.FS) (map[string]string, error) {
	names, err := fs.Glob(files, "queries/*.sql")
	if err != nil {
		return nil, err
	}
	queries := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		for _, block := range strings.Split(string(text), "-- name: ")[1:] {
			title, query, _ := strings.Cut(block, "\n")
			if part, rest, ok := strings.Cut(query, "}"); ok && part[0] == '{' {
				query = queries[part[1:]] + rest
			}
			queries[strings.TrimSpace(title)] = query
		}
	}
	return queries, nil
}

func failed(err error) error {
	return fault.Outside("database", "the database failed: %w", err)
}
