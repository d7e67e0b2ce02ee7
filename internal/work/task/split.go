package task

import (
	"context"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/db"
)

// A Part is some of a task's findings, and the title of a task for them.
type Part struct {
	Title    string
	Findings []check.Finding
}

// Split narrows the task to the findings that its change repairs. The rest, if any, become a new task that depends on it.
// The task still answers for those that earlier work had repaired before it began, so they are not queued again.
func (l *Lease) Split(ctx context.Context, done, rest Part) error {
	_, err := l.update(ctx, func(x tx, t *Task) {
		remainder := *t
		t.Title, t.Spec.Findings = done.Title, done.Findings
		x.Exec("set_request", t.ID, t.Title, t.Path, module(t.Path), db.JSON(&t.Spec))
		if len(rest.Findings) == 0 {
			return
		}
		remainder.ID, remainder.Title = "", rest.Title
		x.insert(remainder.about(rest.Findings, FromRemainder, t.ID))
	})
	return err
}
