package db

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/dojo/dojo/internal/sys/fault"
)

// URLVariable is the environment variable that names the PostgreSQL database.
const URLVariable = "DOJO_DATABASE_URL"

// Connect opens the PostgreSQL database at a URL. Unless that sets a
// search_path, the tables lie in the schema dojo. No error holds the password.
func Connect(ctx context.Context, address string, files fs.FS) (*DB, error) {
	queries, err := readQueries(files)
	if err != nil {
		return nil, err
	}
	cfg, err := parse(address)
	if err != nil {
		return nil, err
	}
	server, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, failed(err)
	}
	d := &DB{Server: server, pool: stdlib.OpenDBFromPool(server), queries: queries}
	if err = server.Ping(ctx); err != nil {
		err = fault.Outside("database", "cannot reach the database that %s names: %w", URLVariable, err)
	} else {
		err = d.migrateServer(ctx, files)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func parse(address string) (*pgxpool.Config, error) {
	// A parser's own message would quote the text, and a password with a bare
	// slash in it would be taken for the names of a host and a database.
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" || u.Opaque != "" || strings.Contains(u.EscapedPath()+u.Fragment, "@") {
		return nil, fault.Input("config", "%s must be a URL like postgres://user:password@host/database, "+
			"with any of %% / ? # in the password percent-encoded", URLVariable)
	}
	cfg, err := pgxpool.ParseConfig(u.String())
	if err != nil {
		parts := strings.Split(err.Error(), "`: ") // what comes first quotes the URL
		return nil, fault.Input("config", "%s has a setting that cannot be used: %s", URLVariable, parts[len(parts)-1])
	}
	// pgx would allow one for each core, and a few large workers would then use up the server's.
	if !u.Query().Has("pool_max_conns") {
		cfg.MaxConns = 4
	}
	conn := cfg.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, 10*time.Second)
	for name, value := range map[string]string{
		"application_name": "dojo", "search_path": "dojo",
		// A process that is paused inside a transaction must not hold up the others.
		"idle_in_transaction_session_timeout": "5s",
	} {
		conn.RuntimeParams[name] = cmp.Or(conn.RuntimeParams[name], value)
	}
	return cfg, nil
}

func (d *DB) migrateServer(ctx context.Context, files fs.FS) error {
	provider, err := d.migrations(goose.DialectPostgres, files)
	if err != nil {
		return err
	}
	var current int64
	sources := provider.ListSources()
	err = d.Server.QueryRow(ctx, "SELECT MAX(version_id) FROM "+goose.DefaultTablename).Scan(&current)
	if err == nil && current == sources[len(sources)-1].Version {
		return nil
	}
	return d.Alone(ctx, Migration, func() error {
		var missing bool
		err := d.Server.QueryRow(ctx, "SELECT current_schema() IS NULL").Scan(&missing)
		if err == nil && missing {
			first, _, _ := strings.Cut(d.Server.Config().ConnConfig.RuntimeParams["search_path"], ",")
			_, err = d.Server.Exec(ctx, "CREATE SCHEMA "+pgx.Identifier{strings.ToLower(first)}.Sanitize())
		}
		if err != nil {
			return fault.Outside("database", "cannot create dojo's schema: %w", err)
		}
		return migrate(ctx, provider, d.Server.Config().ConnConfig.Database)
	})
}

// Migration is the lock under which any schema changes.
const Migration = "migration"

// Alone runs do under a named lock, which all processes on the PostgreSQL database share.
func (d *DB) Alone(ctx context.Context, lock string, do func() error) error {
	// The lock has a connection of its own, since do may need all of the pool's.
	conn, err := pgx.ConnectConfig(ctx, d.Server.Config().ConnConfig)
	if err != nil {
		return failed(err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock(hashtextextended($1, 1))", "dojo "+lock); err != nil {
		return failed(err)
	}
	return do()
}
