package lab

import (
	"context"
	"errors"

	"github.com/dojo/dojo/internal/repo/workspace"
)

// A SetupError says that a checkout could not be prepared, because a setup command failed.
type SetupError struct{ Outcome workspace.Outcome }

func (e *SetupError) Error() string { return "its checkout cannot be set up: " + e.Outcome.String() }

// WithOverlay calls use in a prepared checkout of commit, with some files laid over
// the commit's. Such checkouts are used one at a time in a clone. If a setup command
// fails, use is not called and the error is a [SetupError].
func (l *Lab) WithOverlay(
	ctx context.Context, commit string, overlay map[string]workspace.File, use func(*workspace.Checkout) error,
) (err error) {
	o, err := l.originOf(ctx, commit)
	if err != nil {
		return err
	}
	lock, err := l.workspaces.Lock(ctx, "checks", "another run of the repository's capabilities")
	if err != nil {
		return err
	}
	defer lock.Close()

	at := site{name: "check", origin: o, recipe: l.recipe, machine: l.fingerprint(), trustsOverlay: true}
	at.recipe.Overlay = overlay
	checkout, _, err := l.open(ctx, commit, at)
	if err != nil {
		return err
	}
	defer func() {
		closeErr := l.close(ctx, checkout)
		if closeErr == nil {
			return
		}
		// A checkout that cannot be closed is dojo's failure, which must not pass for the repository's.
		if _, failedSetup := errors.AsType[*SetupError](err); failedSetup {
			err = nil
		}
		err = errors.Join(err, closeErr)
	}()

	failed, err := checkout.Prepare(ctx, at.machine)
	if err != nil {
		return err
	}
	if failed != nil {
		return &SetupError{*failed}
	}
	if err := checkout.NoteMade(ctx); err != nil {
		return err
	}
	return use(checkout.Checkout)
}
