package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"
)

// isTerminal reports whether a reader or a writer is a terminal.
func isTerminal[Stream any](stream Stream) bool {
	f, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// interruptibly waits for a read of standard input, or for ctx to end. The read cannot be
// cancelled, so it is then left running until dojo exits.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := read()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// argumentOrInput returns the one argument or, if that is absent or "-", what is piped in.
// It reads one byte past the limit, so that the caller can tell an input that is too long.
func (s *session) argumentOrInput(ctx context.Context, args []string, limit int64) ([]byte, error) {
	if len(args) > 0 && args[0] != "-" {
		return []byte(args[0]), nil
	}
	if len(args) == 0 && isTerminal(s.in) {
		return nil, nil
	}
	return interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(s.in, limit+1)) })
}

// absolute resolves a path that the user typed, from the directory that dojo acts in.
func (s *session) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.app.Dir, path)
}
