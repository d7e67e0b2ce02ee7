// Package mcp serves dojo to agents over the Model Context Protocol. No tool
// accepts, rejects, trusts, skips a gate or runs a command that it is given:
// those belong to the person.
package mcp

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/app"
)

//go:embed instructions.md
var instructions string

// Options say who a server is for.
type Options struct {
	Version string
	// Agent names the agent that is spawned.
	Agent string
	// Task, if set, is the task of an agent that dojo spawned. That one gets
	// only the read-only tools, which then look at its checkout.
	Task string
	// Actor, if set, names the client in place of what it calls itself.
	Actor string
}

// A server is one connection.
type server struct {
	Options
	// app is only ever copied, so each call sees the settings of the moment.
	app *app.App
	mcp *sdk.Server

	// background runs work that outlasts the call that began it, and ends with the connection.
	background func(func(context.Context))
	sessions   sessions
}

// Serve speaks the protocol until the client leaves or ctx ends. It returns once
// the agents that it spawned have stopped and its tasks are back in the queue.
func Serve(ctx context.Context, a *app.App, opts Options, in io.ReadCloser, out io.WriteCloser) error {
	lifetime, end := context.WithCancel(ctx)
	defer end()
	var running sync.WaitGroup
	s := &server{Options: opts, app: a}
	s.background = func(job func(context.Context)) {
		running.Go(func() { job(lifetime) })
	}
	settings := &sdk.ServerOptions{PageSize: pageSize, Capabilities: &sdk.ServerCapabilities{}}
	if opts.Task == "" {
		settings.Instructions = instructions
	}
	s.mcp = sdk.NewServer(&sdk.Implementation{Name: "dojo", Version: opts.Version}, settings)
	// The SDK waits for the calls in flight, and does not tell them that the server is stopping.
	s.mcp.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			stop := context.AfterFunc(lifetime, cancel)
			defer stop()
			return next(ctx, method, req)
		}
	})
	s.addProjectTools()
	s.addRepositoryTools()
	s.addResources()
	if opts.Task == "" {
		s.addThink()
		s.addWorkTools()
		s.addPrompts()
	}
	err := s.mcp.Run(ctx, &sdk.IOTransport{Reader: in, Writer: out})
	end()
	running.Wait()
	return errors.Join(err, s.sessions.close(ctx))
}

// withApp does a job with an app of its own.
func withApp[T any](ctx context.Context, s *server, job func(*app.App) (T, error)) (T, error) {
	a := s.app.Fresh()
	result, err := job(a)
	if closeErr := a.Close(ctx); closeErr != nil {
		a.Warn(closeErr.Error())
	}
	return result, err
}

// inRepository is like [withApp], for a job that needs the repository.
func inRepository[T any](ctx context.Context, s *server, job func(*app.Repository) (T, error)) (T, error) {
	return withApp(ctx, s, func(a *app.App) (none T, _ error) {
		r, err := a.Repository(ctx)
		if err != nil {
			return none, err
		}
		return job(r)
	})
}
