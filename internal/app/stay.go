package app

import (
	"context"
	"io"
)

// Stay keeps other apps from sweeping away a checkout that this one has prepared
// and will use again, until the result is closed. That has to come before [App.Close].
func (r *Repository) Stay(ctx context.Context) (io.Closer, error) { return r.workspaces.Enter(ctx) }
