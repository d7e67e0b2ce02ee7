package sandbox

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// A resolver serves the programs that ignore HTTPS_PROXY, as Java and Node.js do. It answers the lookup
// of an allowed host with an address on the process's own loopback, where the gateway stands in for that host.
type resolver struct {
	gateway *gateway
	// hostname is this machine's.
	hostname string

	mu        sync.Mutex
	spare     []*os.File
	addresses map[string]netip.Addr
}

// serve answers lookups until the command ends, and returns when the last answer is done.
func (r *resolver) serve(conn net.PacketConn) {
	var answering sync.WaitGroup
	defer answering.Wait()
	context.AfterFunc(r.gateway.ctx, func() { _ = conn.Close() })
	for {
		packet := make([]byte, 1500)
		size, from, err := conn.ReadFrom(packet)
		if err != nil {
			return
		}
		var message dnsmessage.Message
		if message.Unpack(packet[:size]) != nil || len(message.Questions) != 1 {
			continue
		}
		answering.Go(func() {
			if reply, err := r.answer(message.ID, message.Questions[0]).Pack(); err == nil {
				_, _ = conn.WriteTo(reply, from) // the asker may be gone
			}
		})
	}
}

func (r *resolver) answer(id uint16, question dnsmessage.Question) *dnsmessage.Message {
	reply := &dnsmessage.Message{
		Header:    dnsmessage.Header{ID: id, Response: true, Authoritative: true, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	var address netip.Addr
	if question.Type == dnsmessage.TypeA || question.Type == dnsmessage.TypeAAAA {
		address = r.lookUp(endpointOf(question.Name.String()).host)
	}
	if !address.IsValid() {
		reply.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		header := dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: 3600}
		reply.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: address.As4()}}}
	}
	return reply
}

// lookUp returns the zero address for a host that is refused, or does not exist.
func (r *resolver) lookUp(host string) netip.Addr {
	g := r.gateway
	if host == r.hostname || host == "localhost" {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	if _, err := g.admit(endpoint{host: host}); err != nil {
		return netip.Addr{}
	}
	// Behind a proxy, only the proxy may know the name.
	if through, _ := g.upstream(&url.URL{Scheme: "https", Host: host}); through == nil {
		if _, err := net.DefaultResolver.LookupHost(g.ctx, host); err != nil {
			g.policy.Traffic.note(endpoint{host, "443"}, true) // a test may rely on that very failure
			return netip.Addr{}
		}
	}
	return r.standIn(host)
}

// standIn returns the address of a host, at which it listens on the ports of the web and those that the policy names.
func (r *resolver) standIn(host string) netip.Addr {
	r.mu.Lock()
	defer r.mu.Unlock()
	if address, known := r.addresses[host]; known {
		return address
	}
	ports := []string{"80", "443"}
	for _, entry := range r.gateway.policy.Hosts {
		if e := endpointOf(entry); e.port != "" && e.covers(endpoint{host: host}) && !slices.Contains(ports, e.port) {
			ports = append(ports, e.port)
		}
	}
	if len(r.spare) < len(ports) {
		return netip.Addr{}
	}
	if r.addresses == nil {
		r.addresses = map[string]netip.Addr{}
	}
	address := netip.AddrFrom4([4]byte{127, 77, 0, byte(1 + len(r.addresses))})
	r.addresses[host] = address
	for _, port := range ports {
		socket := r.spare[0]
		r.spare = r.spare[1:]
		listener, err := listenOn(socket, address, port)
		if err == nil && port == "80" {
			r.gateway.serveProxy(listener)
		} else if err == nil {
			r.gateway.forward(listener, endpoint{host, port})
		}
	}
	return address
}

func listenOn(socket *os.File, address netip.Addr, port string) (net.Listener, error) {
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return nil, err
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	var listenErr error
	err = raw.Control(func(fd uintptr) { listenErr = listen(int(fd), netip.AddrPortFrom(address, uint16(number))) })
	if err := errors.Join(err, listenErr); err != nil {
		return nil, err
	}
	return net.FileListener(socket)
}
