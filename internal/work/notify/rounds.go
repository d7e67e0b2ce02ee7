package notify

import (
	"context"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
)

// Rounds decides which of a watcher's rounds are worth a notice. It is for one goroutine.
type Rounds struct {
	// failed means that the latest round ended in an error, which had this code.
	failed bool
	code   string
}

// IsNews reports whether a task left the queue, or the round met an error that the one before did not.
// A watcher tries a broken agent again in every round, so to take on a task is not enough.
func (r *Rounds) IsNews(ctx context.Context, result work.Result, err error) bool {
	before := *r
	*r = Rounds{}
	if err != nil && ctx.Err() == nil {
		_, code := fault.Of(err)
		*r = Rounds{failed: true, code: code}
	}
	newFailure := r.failed && *r != before
	return result.Progressed() || newFailure
}
