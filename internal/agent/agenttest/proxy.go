package agenttest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

// EveryHost returns the address of a proxy behind which a handler answers for every HTTPS host.
func EveryHost(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		outer, _ := new(net.Dialer).DialContext(r.Context(), "tcp", server.Listener.Addr().String())
		inner, _, _ := http.NewResponseController(w).Hijack()
		defer inner.Close()
		fmt.Fprint(inner, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(outer, inner); _ = outer.Close() }()
		_, _ = io.Copy(inner, outer)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}
