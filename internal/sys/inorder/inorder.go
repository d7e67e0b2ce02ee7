// Package inorder spreads work over the cores, and hands over the results in the order of their inputs.
package inorder

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Batches calls work on each batch of the items, on all cores, and use on each result in turn.
// Only a few results are held at a time. The first error stops it, and it returns once no work is running.
func Batches[Item, Result any](
	ctx context.Context, items []Item, size int,
	work func(context.Context, []Item) (Result, error), use func(Result),
) error {
	group, ctx := errgroup.WithContext(ctx)
	// One batch is being waited for, and the others lie in the queue.
	queue := make(chan chan Result, runtime.GOMAXPROCS(0))
	group.Go(func() error {
		defer close(queue)
		for batch := range slices.Chunk(items, size) {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			done := make(chan Result, 1)
			queue <- done
			group.Go(func() error {
				defer close(done)
				result, err := work(ctx, batch)
				if err == nil {
					done <- result
				}
				return err
			})
		}
		return nil
	})
	unbroken := true
	for done := range queue {
		result, ok := <-done
		unbroken = unbroken && ok
		if unbroken {
			use(result)
		}
	}
	return group.Wait()
}
