package mcp

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
)

// Host serves the agent of opts.Task on a private socket under a folder, until stop is called.
// The server runs in dojo's own process, so the agent cannot change which tools it gets.
func Host(ctx context.Context, a *app.App, opts Options, under string) (tools agent.Tools, stop func(), err error) {
	if tools.Program, err = os.Executable(); err != nil {
		return tools, nil, err
	}
	dir, err := os.MkdirTemp(under, "mcp")
	if err != nil {
		return tools, nil, err
	}
	tools.Socket = filepath.Join(dir, "s")
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", tools.Socket)
	if err != nil {
		return tools, nil, errors.Join(err, os.Remove(dir))
	}
	ctx, cancel := context.WithCancel(ctx)
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() {
				defer conn.Close()
				unwatch := context.AfterFunc(ctx, func() { _ = conn.Close() })
				defer unwatch()
				_ = Serve(ctx, a, opts, conn, conn) // the client has disconnected, so there is nobody to report to
			})
		}
	})
	return tools, func() {
		cancel()
		_ = listener.Close()
		serving.Wait()
		_ = os.RemoveAll(dir)
	}, nil
}

// Relay joins a client's streams to the server behind a socket, until either side ends.
func Relay(ctx context.Context, socket string, in io.Reader, out io.Writer) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return fault.Outside("mcp", "the dojo that started this agent is not listening: %w", err)
	}
	defer conn.Close()
	unwatch := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer unwatch()
	go func() {
		_, _ = io.Copy(conn, in) // whichever side failed, the copy below ends too
		_ = conn.(*net.UnixConn).CloseWrite()
	}()
	_, err = io.Copy(out, conn)
	return err
}
