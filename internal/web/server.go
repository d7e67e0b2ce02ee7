// Package web is the dashboard and the HTTP API. It parses, calls the services
// that the command line calls, and renders. No rule of the product lives here.
package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/warning"
)

// DefaultAddr is where the server listens unless it is told otherwise.
const DefaultAddr = "127.0.0.1:3656"

// minTokenLength is the length below which a token draws a warning.
const minTokenLength = 16

// Options say how to serve.
type Options struct {
	// Addr is HOST:PORT. If it is empty, a free port stands in for a [DefaultAddr] that is taken.
	Addr string
	// Hosts are further names that requests may be addressed to.
	Hosts []string
	// Agent names the agent CLI that stands in for a model, and that the forms which start work offer first.
	Agent string
}

// A Server serves one directory's dashboard.
type Server struct {
	// app is never used itself: each job has a fresh copy.
	app   *app.App
	now   func() time.Time
	warn  func(string)
	agent string

	listener net.Listener
	guard    guard
	pages    pages
	changes  broadcaster
	landings jobQueue
	runs     runList
	notices  noticeBoard
	checks   checkCache
	traffic  traffic
	// background runs a job that outlasts its request. The job's context ends with the server.
	background func(job func(context.Context))
}

// Listen opens the port of a server that acts as a does. The caller must go on to [Server.Serve].
func Listen(ctx context.Context, a *app.App, opts Options) (*Server, error) {
	s := &Server{app: a.Fresh(), now: a.Now, warn: warning.Sparingly(a.Warn, a.Now), agent: opts.Agent}
	// Fail on a bad agent now, while the user is watching, and not at the first request that needs it.
	if _, err := a.Chooser(ctx, app.AgentFlags{Agent: opts.Agent}, nil); err != nil {
		return nil, err
	}
	if repo, err := a.Repository(ctx); err == nil {
		s.app.Dir = repo.Git.Root // the subfolder that the server started in may be deleted
	}
	token := cmp.Or(strings.TrimSpace(proc.Getenv(a.Env, app.TokenVariable)), rand.Text())
	if len(token) < minTokenLength {
		s.warn(fmt.Sprintf("%s is short enough to guess: use %d random characters or more", app.TokenVariable, minTokenLength))
	}
	var err error
	if s.pages, err = loadPages(a.Now); err != nil {
		return nil, err
	}
	if s.listener, err = listen(ctx, opts.Addr); err != nil {
		return nil, err
	}
	named, _, _ := net.SplitHostPort(opts.Addr)
	s.guard = guard{
		token:   token,
		port:    s.addr().Port,
		hosts:   append([]string{"localhost", named}, opts.Hosts...),
		exposed: !s.addr().IP.IsLoopback(),
	}
	if s.guard.exposed {
		machine, _ := os.Hostname()
		s.guard.hosts = append(s.guard.hosts, machine)
		s.warn("other machines can reach this address, and the token travels unencrypted: " +
			"prefer an SSH tunnel, or a proxy with TLS")
	}
	return s, nil
}

func listen(ctx context.Context, addr string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(cmp.Or(addr, DefaultAddr))
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return nil, fault.Input("usage", "cannot listen on %q: give HOST:PORT, such as %s", addr, DefaultAddr)
	}
	// Other machines are let in only by an address that says so, such as 0.0.0.0.
	host = cmp.Or(host, "127.0.0.1")
	var config net.ListenConfig
	listener, err := config.Listen(ctx, "tcp", net.JoinHostPort(host, port))
	if addr == "" && errors.Is(err, syscall.EADDRINUSE) {
		listener, err = config.Listen(ctx, "tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return nil, fault.Outside("listen", "%w: choose another address with --addr", err)
	}
	return listener, nil
}

func (s *Server) addr() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Token returns the secret that requests need.
func (s *Server) Token() string { return s.guard.token }

// URL returns the address that signs a browser in.
func (s *Server) URL() string {
	addr := *s.addr()
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return fmt.Sprintf("http://%s/?token=%s", &addr, url.QueryEscape(s.Token()))
}

// Serve answers requests until ctx ends, and returns once all that it started has stopped.
func (s *Server) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	var jobs sync.WaitGroup
	s.background = func(job func(context.Context)) { jobs.Go(func() { job(ctx) }) }
	s.background(s.watch)
	s.resumeLandings(ctx)
	handler := s.traffic.count(s.protect(s.routes()))
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			jobs.Add(1)
			defer jobs.Done()
			handler.ServeHTTP(w, r)
		}),
		BaseContext: func(net.Listener) context.Context { return ctx },
		// A route that takes longer moves its own deadline for writing.
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: quick, WriteTimeout: quick, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	jobs.Go(func() { stop(server.Serve(s.listener)) })
	<-ctx.Done()

	// Shutdown would wait five seconds for a connection that a browser has opened ahead of need.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // its only error is that of closing the listener twice
	}
	jobs.Wait()
	s.warnOfUnlanded(context.WithoutCancel(ctx))
	return context.Cause(ctx)
}

// open returns an app for one job. Being new, it has the settings, the trust and the database of the moment.
func (s *Server) open(warn func(string)) *app.App {
	a := s.app.Fresh()
	a.Warn = warn
	return a
}

func (s *Server) close(ctx context.Context, a *app.App) {
	if err := a.Close(ctx); err != nil {
		s.warn(err.Error())
	}
}
