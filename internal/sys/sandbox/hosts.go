package sandbox

import (
	"maps"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// HostOf returns the entry of [Needs.Hosts] that lets a URL be reached, or "" if it has no host.
func HostOf(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" {
		return ""
	}
	if u.Port() == "" && isLoopback(u.Hostname()) {
		return net.JoinHostPort(u.Hostname(), defaultPort(u.Scheme))
	}
	return u.Host
}

func defaultPort(scheme string) string {
	if scheme == "https" {
		return "443"
	}
	return "80"
}

// An endpoint is a host, and a port unless any will do.
type endpoint struct{ host, port string }

func endpointOf(text string) endpoint {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = strings.Trim(text, "[]")
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if slices.Contains([]string{"127.0.0.1", "::1", "0.0.0.0"}, host) {
		host = "localhost"
	}
	return endpoint{host, port}
}

func (e endpoint) String() string {
	if e.port == "" {
		return e.host
	}
	return net.JoinHostPort(e.host, e.port)
}

// covers reports whether an entry allows an endpoint. One with no port is the lookup of a name.
func (e endpoint) covers(wanted endpoint) bool {
	suffix, isPattern := strings.CutPrefix(e.host, "*.")
	sameHost := e.host == wanted.host || isPattern && strings.HasSuffix(wanted.host, "."+suffix)
	return sameHost && (e.port == "" || wanted.port == "" || e.port == wanted.port)
}

// Covers reports whether one of some entries of [Needs.Hosts] allows a host.
func Covers(entries []string, host string) bool {
	wanted := endpointOf(host)
	return slices.ContainsFunc(entries, func(entry string) bool { return endpointOf(entry).covers(wanted) })
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

// isOwnMachine reports whether an address is that of the user's own servers, or of a cloud's metadata service.
func isOwnMachine(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if address.IsLoopback() || address.IsUnspecified() || address.IsLinkLocalUnicast() {
		return true
	}
	assigned, _ := net.InterfaceAddrs() // a system that hides them leaves only those above
	return slices.ContainsFunc(assigned, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(address.AsSlice())
	})
}

// Traffic records the hosts that some processes asked for. It is safe for concurrent use.
type Traffic struct {
	mu      sync.Mutex
	allowed map[string]bool
}

func (t *Traffic) note(e endpoint, allowed bool) {
	const most = 1000
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.allowed == nil {
		t.allowed = map[string]bool{}
	}
	if len(t.allowed) < most {
		t.allowed[e.String()] = allowed
	}
}

// Reached returns the hosts that were allowed.
func (t *Traffic) Reached() []string { return t.hosts(true) }

// Refused returns the hosts that were not.
func (t *Traffic) Refused() []string { return t.hosts(false) }

// Named returns the part of the traffic that is with the hosts which a text names.
func (t *Traffic) Named(text string) *Traffic {
	t.mu.Lock()
	defer t.mu.Unlock()
	named := &Traffic{allowed: maps.Clone(t.allowed)}
	maps.DeleteFunc(named.allowed, func(host string, _ bool) bool { return !strings.Contains(text, endpointOf(host).host) })
	return named
}

func (t *Traffic) hosts(allowed bool) []string {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.allowed)), func(host string) bool { return t.allowed[host] != allowed })
}
