package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/work/land"
)

const noSurvivors = "No branch holds the work of a task."

func (r *Repository) databaseFile() string { return r.clone.workspaces.Path("dojo.db") }

// warnOfLoss tells the user if the clone has had a database, and has none now.
func (r *Repository) warnOfLoss(ctx context.Context) {
	file := r.databaseFile()
	// A process that creates the database writes the marker last. Reading the marker first avoids a false alarm meanwhile.
	existed := db.Existed(file)
	if db.Exists(file) {
		return
	}
	survivors := land.Survivors(ctx, r.Git)
	if existed || survivors != "" {
		r.app.Warn(fmt.Sprintf("the database %s is missing or empty, so dojo knows of no earlier task.\n"+
			"Put back a copy of it, or go on: the next task starts a new one.\n%s", file, cmp.Or(survivors, noSurvivors)))
	}
}

// WithSurvivors adds the branches that hold work to an error that says the database is damaged,
// which any query may find. It leaves other errors as they are.
func (a *App) WithSurvivors(ctx context.Context, err error) error {
	if _, damaged := errors.AsType[*db.DamagedError](err); !damaged {
		return err
	}
	r, openErr := a.Repository(ctx)
	if openErr != nil {
		return err
	}
	return fmt.Errorf("%w\n%s", err, cmp.Or(land.Survivors(ctx, r.Git), noSurvivors))
}
