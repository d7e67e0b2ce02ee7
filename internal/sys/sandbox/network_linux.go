package sandbox

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

const (
	// proxyAddress lies past the ports that Linux hands out, and those that servers usually choose.
	proxyAddress = "127.0.0.1:61080"
	// spareSockets is how many the gateway gets for the hosts that it will stand in for.
	spareSockets = 96
	// mostListeners keeps all the sockets within what one message can carry.
	mostListeners = 150
)

// localAddresses returns those at which the gateway listens from the start: its own, and this machine's ports that are open.
func (g *gateway) localAddresses() []string {
	addresses, seen := []string{proxyAddress}, map[endpoint]bool{}
	for _, entry := range g.policy.Hosts {
		e := endpointOf(entry)
		switch {
		case e.port == "" || !isLoopback(e.host) || seen[e] || len(addresses) >= mostListeners:
		case e.host == "localhost":
			addresses = append(addresses, net.JoinHostPort("127.0.0.1", e.port), net.JoinHostPort("::1", e.port))
		default:
			addresses = append(addresses, e.String())
		}
		seen[e] = true
	}
	return addresses
}

// sendSockets brings up the keeper's loopback, and sends dojo sockets that belong to it. A socket keeps
// its network wherever it goes. They are one for lookups, one for each address, and then the spare ones.
func sendSockets(to *os.File, addresses []string) error {
	defer to.Close()
	lookups, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(lookups, unix.SIOCSIFFLAGS, loopback); err != nil {
		return err
	}
	// The command has no capabilities in this network, and root's tests may want a low port.
	_ = os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0)
	if err := unix.Bind(lookups, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 53}); err != nil {
		return err
	}

	fds := []int{lookups}
	for i := range len(addresses) + spareSockets {
		var address netip.AddrPort
		family := unix.AF_INET
		if i < len(addresses) {
			address, _ = netip.ParseAddrPort(addresses[i]) // one that is not valid is not listened at
		}
		if address.Addr().Is6() {
			family = unix.AF_INET6
		}
		fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			// The machine may have no IPv6, and the receiver knows each socket by its position.
			if fd, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err != nil {
				return err
			}
		}
		fds = append(fds, fd)
		if address.IsValid() {
			_ = listen(fd, address) // a socket that does not listen only leaves its port closed
		}
	}
	err = unix.Sendmsg(int(to.Fd()), []byte{0}, unix.UnixRights(fds...), nil, 0)
	for _, fd := range fds {
		err = errors.Join(err, unix.Close(fd))
	}
	return err
}

func listen(fd int, at netip.AddrPort) error {
	var address unix.Sockaddr = &unix.SockaddrInet6{Addr: at.Addr().As16(), Port: int(at.Port())}
	if at.Addr().Is4() {
		address = &unix.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}
	}
	if err := unix.Bind(fd, address); err != nil {
		return err
	}
	return unix.Listen(fd, unix.SOMAXCONN)
}

// awaitSockets returns the keeper's end of a connection, and serves the sockets that come over it.
func (g *gateway) awaitSockets(addresses []string) (*os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	go func() { g.serveSockets(receive(pair[0]), addresses) }()
	return os.NewFile(uintptr(pair[1]), "sockets"), nil
}

// serveSockets serves what [sendSockets] sent until the command ends. It closes the files only when nothing
// can still be copying one, as a closed file's number may by then belong to another.
func (g *gateway) serveSockets(files []*os.File, addresses []string) {
	defer func() {
		for _, file := range files {
			_ = file.Close()
		}
	}()
	if len(files) <= len(addresses) {
		return // the keeper has failed, and says why
	}
	for i, address := range addresses {
		listener, err := net.FileListener(files[1+i])
		if err == nil && address == proxyAddress {
			g.serveProxy(listener)
		} else if err == nil {
			g.forward(listener, endpointOf(address))
		}
	}
	if lookups, err := net.FilePacketConn(files[0]); err == nil {
		hostname, _ := os.Hostname() // without one, nothing looks it up
		r := &resolver{gateway: g, spare: files[1+len(addresses):], hostname: endpointOf(cmp.Or(hostname, "localhost")).host}
		r.serve(lookups)
	}
}

// receive returns the files of one message, or none if the other end is closed first.
func receive(fd int) (files []*os.File) {
	defer unix.Close(fd)
	control := make([]byte, unix.CmsgSpace(4*(2+mostListeners+spareSockets)))
	size, err := 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		_, size, _, _, err = unix.Recvmsg(fd, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size]) // what is malformed holds no files
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "socket"))
		}
	}
	return files
}
