package capability

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/repo/workspace"
)

const (
	// patience is how long a check that is no linter runs unmentioned.
	patience = time.Second
	// reminder is the time between two reports on one run.
	reminder = 15 * time.Second
)

// announce says what is being done, and again from time to time until stop is called.
func (c Check) announce(ctx context.Context, doing string) (stop func()) {
	began, wait := time.Now(), patience
	if c.listsProblems() {
		workspace.Tell(ctx, doing)
		wait = reminder
	}
	done := make(chan struct{})
	var reminding sync.WaitGroup
	reminding.Go(func() {
		for ; ; wait = reminder {
			select {
			case <-done:
				return
			case <-time.After(wait):
				workspace.Tell(ctx, fmt.Sprintf("%s, for %v now", doing, time.Since(began).Round(time.Second)))
			}
		}
	})
	return func() {
		close(done)
		reminding.Wait()
	}
}
