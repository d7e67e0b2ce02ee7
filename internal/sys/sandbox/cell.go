package sandbox

import (
	"net"
	"os"
	"slices"
	"syscall"
)

// A Plan is what a keeper needs in order to confine its command.
type Plan struct {
	Mechanism Mechanism
	Layout    layout
	Stores    []string
	TempStore string
	// Listen holds the addresses at which dojo answers inside the process's own network.
	Listen []string
	// Profile is the policy as Seatbelt reads it.
	Profile string
}

// A Cell is a policy made ready for one command. The caller starts a keeper with its Attr
// and Socket, has that call [Plan.Start], and closes the cell when the command has ended.
type Cell struct {
	Plan Plan
	// Env is the command's environment.
	Env  []string
	Attr syscall.SysProcAttr
	// Socket, if set, is the keeper's way to send its listeners out.
	Socket *os.File

	gateway *gateway
	// copies, if set, is a folder of files that this command alone may read.
	copies string
	// stopFollowing ends [layout.followReplacements]. It is set whenever copies is.
	stopFollowing func()
}

// Prepare returns the cell for a command with some environment.
func (p Policy) Prepare(env []string) (c *Cell, err error) {
	for _, store := range append(slices.Clone(p.lowerStores()), p.TempStore) {
		if err := os.MkdirAll(store, 0o700); err != nil {
			return nil, err
		}
	}
	c = &Cell{Plan: Plan{Mechanism: p.Mechanism, Stores: p.Stores, TempStore: p.TempStore}, Env: env}
	if p.Mechanism == Namespaces {
		c.gateway = newGateway(p)
		err = c.isolate(p)
	} else if c.copies, err = os.MkdirTemp(p.TempStore, "copies"); err == nil {
		c.Plan.Layout, c.Env, err = p.relocate(env, c.copies)
		c.stopFollowing = p.layout().followReplacements(p.topStore())
	}
	needsGateway := p.Mechanism == Seatbelt || p.Mechanism == Landlock && p.hasProxy()
	if err == nil && needsGateway {
		// Landlock leaves the network open, so there the gateway only keeps the password of the user's proxy from the command.
		p.AnyHost = p.AnyHost || p.Mechanism == Landlock
		c.gateway = newGateway(p)
		err = c.shareLoopback()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// shareLoopback has the gateway listen on this machine's own loopback.
func (c *Cell) shareLoopback() error {
	listener, err := new(net.ListenConfig).Listen(c.gateway.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	c.gateway.serveProxy(listener)
	host, port, err := net.SplitHostPort(listener.Addr().String())
	c.Env = withProxy(c.Env, listener.Addr().String())
	if c.Plan.Mechanism != Seatbelt {
		return err
	}
	c.Env = withJavaOptions(c.Env,
		"-Dhttp.proxyHost="+host, "-Dhttp.proxyPort="+port, "-Dhttps.proxyHost="+host, "-Dhttps.proxyPort="+port,
		"-Daether.connector.http.useSystemProperties=true", "-Djava.net.preferIPv4Stack=true")
	c.Plan.Profile = c.Plan.Layout.profile()
	return err
}

// Close ends the cell's connections, and removes its files.
func (c *Cell) Close() {
	if c.stopFollowing != nil {
		c.stopFollowing()
		_ = os.RemoveAll(c.copies) // no later command can read them in any case
	}
	if c.Socket != nil {
		_ = c.Socket.Close() // the caller may have been first
	}
	if c.gateway != nil {
		c.gateway.close()
	}
}
