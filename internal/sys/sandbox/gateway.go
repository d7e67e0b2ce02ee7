package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

// A gateway is a confined process's only way out. It runs in dojo, and goes through the user's own proxy if they have one.
type gateway struct {
	policy   Policy
	upstream func(*url.URL) (*url.URL, error)
	// ctx ends when the command has, and all the gateway's connections end with it.
	ctx    context.Context //nolint:containedctx // It is the lifetime of the gateway, not of a call.
	cancel context.CancelFunc
	// deciding is held for reading while a host is decided on.
	deciding sync.RWMutex
}

func (p *Policy) hasProxy() bool {
	settings := p.userProxy()
	return settings.HTTPProxy != "" || settings.HTTPSProxy != ""
}

func (p *Policy) userProxy() *httpproxy.Config {
	first := func(names ...string) (value string) {
		for _, name := range proxyVariables(names...) {
			value = cmp.Or(value, getenv(p.UserEnv, name))
		}
		return value
	}
	return &httpproxy.Config{
		HTTPProxy: first("HTTP_PROXY", "ALL_PROXY"), HTTPSProxy: first("HTTPS_PROXY", "ALL_PROXY"), NoProxy: first("NO_PROXY"),
	}
}

func newGateway(p Policy) *gateway {
	g := &gateway{policy: p, upstream: p.userProxy().ProxyFunc()}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	return g
}

// close ends the connections, and returns once every host that was asked for is in the policy's traffic.
func (g *gateway) close() {
	g.cancel()
	g.deciding.Lock()
	defer g.deciding.Unlock()
}

// proxyVariables returns both spellings of some names.
func proxyVariables(names ...string) (both []string) {
	for _, name := range names {
		both = append(both, name, strings.ToLower(name))
	}
	return both
}

func withProxy(env []string, address string) []string {
	env = slices.Clone(env)
	for _, name := range proxyVariables("HTTP_PROXY", "HTTPS_PROXY") {
		env = append(env, name+"=http://"+address)
	}
	hostname, _ := os.Hostname() // without one, nothing asks for it
	for _, name := range proxyVariables("NO_PROXY") {
		env = append(env, name+"=localhost,127.0.0.1,127.0.1.1,::1,0.0.0.0,"+cmp.Or(hostname, "localhost"))
	}
	return env
}

var errRefused = errors.New("dojo's sandbox does not allow this host")

// admit returns errRefused unless the policy allows an endpoint, and records the decision.
// named means that the policy lists it, so it may be on this machine.
func (g *gateway) admit(e endpoint) (named bool, err error) {
	g.deciding.RLock()
	defer g.deciding.RUnlock()
	address, parseErr := netip.ParseAddr(e.host)
	own := e.host == "localhost" || parseErr == nil && isOwnMachine(address)
	open := g.policy.AnyHost && !own
	named = Covers(g.policy.Hosts, e.String())
	// Only the settings can open localhost, or a cloud's metadata service.
	needsSetting := e.host == "localhost" || address.Unmap().IsUnspecified() || address.Unmap().IsLinkLocalUnicast()
	if !named && !open && !needsSetting {
		named = g.isAmongMoreHosts(e)
	}
	allowed := named || open
	// An endpoint with no port is a DNS lookup. One that is allowed has not reached the host yet.
	if e.port != "" || !allowed {
		g.policy.Traffic.note(e, allowed)
	}
	if !allowed {
		return false, errRefused
	}
	return named, nil
}

// isAmongMoreHosts asks [Policy.MoreHosts]. An answer that comes after the command has ended is a refusal, as the command saw it.
func (g *gateway) isAmongMoreHosts(e endpoint) bool {
	if g.policy.MoreHosts == nil || g.ctx.Err() != nil {
		return false
	}
	hosts := g.policy.MoreHosts(g.ctx)
	return g.ctx.Err() == nil && Covers(hosts, e.String())
}

// admitOwn is for an endpoint that was admitted as an outside host, and whose name has led to this machine.
func (g *gateway) admitOwn(e endpoint) error {
	g.deciding.RLock()
	defer g.deciding.RUnlock()
	if g.isAmongMoreHosts(e) {
		return nil
	}
	g.policy.Traffic.note(e, false)
	return errRefused
}

// dialDirect connects to an endpoint that has been admitted.
func (g *gateway) dialDirect(ctx context.Context, e endpoint, named bool) (net.Conn, error) {
	dialer := net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		if resolved, err := netip.ParseAddrPort(address); err == nil && !named && isOwnMachine(resolved.Addr()) {
			return g.admitOwn(e)
		}
		return nil
	}}
	return dialer.DialContext(ctx, "tcp", e.String())
}

// dial connects to an endpoint, if the policy allows it.
func (g *gateway) dial(e endpoint) (net.Conn, error) {
	named, err := g.admit(e)
	if err != nil {
		return nil, err
	}
	through, err := g.upstream(&url.URL{Scheme: "https", Host: e.String()})
	switch {
	case err != nil:
		return nil, err
	case through == nil:
		return g.dialDirect(g.ctx, e, named)
	case strings.HasPrefix(through.Scheme, "socks"):
		socks, err := proxy.FromURL(through, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socks.Dial("tcp", e.String())
	}
	return g.tunnel(through, e)
}

// tunnel asks the user's proxy for a connection.
func (g *gateway) tunnel(through *url.URL, e endpoint) (net.Conn, error) {
	dial := new(net.Dialer).DialContext
	if through.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	port := cmp.Or(through.Port(), defaultPort(through.Scheme))
	conn, err := dial(g.ctx, "tcp", net.JoinHostPort(through.Hostname(), port))
	if err != nil {
		return nil, fmt.Errorf("your proxy does not answer: %w", err)
	}
	defer context.AfterFunc(g.ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: e.String()}, Host: e.String(), Header: http.Header{}}
	if through.User != nil {
		password, _ := through.User.Password()
		login := base64.StdEncoding.EncodeToString([]byte(through.User.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+login)
	}
	if err := request.Write(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // Its body is the tunnel.
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("your proxy answers %s", response.Status)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return bufferedConn{conn, reader}, nil
}

// A bufferedConn is a connection that some bytes have been read ahead from.
type bufferedConn struct {
	net.Conn
	ahead io.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.ahead.Read(p) }

// join copies between two connections until both have finished.
func (g *gateway) join(a, b net.Conn) {
	closeBoth := func() { _, _ = a.Close(), b.Close() }
	defer closeBoth()
	defer context.AfterFunc(g.ctx, closeBoth)()
	done := make(chan struct{})
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side may hang up
		if buffered, ok := to.(bufferedConn); ok {
			to = buffered.Conn
		}
		if half, ok := to.(interface{ CloseWrite() error }); !ok || half.CloseWrite() != nil {
			closeBoth()
		}
		done <- struct{}{}
	}
	go pass(a, b)
	go pass(b, a)
	<-done
	<-done
}

// forward joins each connection that a listener gets to one endpoint.
func (g *gateway) forward(listener net.Listener, to endpoint) {
	context.AfterFunc(g.ctx, func() { _ = listener.Close() })
	go func() {
		for {
			inner, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				if outer, err := g.dial(to); err == nil {
					g.join(inner, outer)
				}
				_ = inner.Close()
			}()
		}
	}()
}

// serveProxy answers as an HTTP proxy. A request that was meant for no proxy goes to the host that it names.
func (g *gateway) serveProxy(listener net.Listener) {
	server := &http.Server{Handler: g, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	context.AfterFunc(g.ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }() // it ends when it is closed
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e := endpointOf(r.Host)
	e.port = cmp.Or(e.port, defaultPort(r.URL.Scheme))
	if r.Method != http.MethodConnect {
		g.relay(w, r, e)
		return
	}
	outer, err := g.dial(e)
	if err != nil {
		fail(w, e, err)
		return
	}
	inner, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		fail(w, e, errors.Join(err, outer.Close()))
		return
	}
	_, _ = io.WriteString(inner, "HTTP/1.1 200 Connection established\r\n\r\n") // the copy sees a failure too
	readAhead := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
	g.join(bufferedConn{inner, io.MultiReader(readAhead, inner)}, outer)
}

// relay passes on a plain request, since many proxies open no tunnel to port 80.
func (g *gateway) relay(w http.ResponseWriter, r *http.Request, e endpoint) {
	named, err := g.admit(e)
	if err != nil {
		fail(w, e, err)
		return
	}
	r.URL.Scheme, r.URL.Host = cmp.Or(r.URL.Scheme, "http"), r.Host
	through, err := g.upstream(r.URL)
	if err != nil {
		fail(w, e, err)
		return
	}
	transport := &http.Transport{Proxy: http.ProxyURL(through), DisableKeepAlives: true, DisableCompression: true}
	if through == nil {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return g.dialDirect(ctx, e, named) }
	}
	relay := httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { fail(w, e, err) },
	}
	relay.ServeHTTP(w, r)
}

func fail(w http.ResponseWriter, e endpoint, err error) {
	status := http.StatusBadGateway
	if errors.Is(err, errRefused) {
		status, err = http.StatusForbidden, errRefused
	}
	http.Error(w, e.String()+": "+err.Error(), status)
}
