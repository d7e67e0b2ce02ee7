package workspace

import "context"

type waitKey struct{}

// TellWaits returns a context under which a long wait for a lock is described to tell.
func TellWaits(ctx context.Context, tell func(text string)) context.Context {
	return context.WithValue(ctx, waitKey{}, tell)
}

// Tell says what is taking time, to whoever [TellWaits] named.
func Tell(ctx context.Context, text string) {
	if tell, ok := ctx.Value(waitKey{}).(func(string)); ok {
		tell(text)
	}
}
