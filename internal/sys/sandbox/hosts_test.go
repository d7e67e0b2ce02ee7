package sandbox

import (
	"net"
	"net/netip"
	"testing"
)

func TestEveryAddressOfThisMachineIsItsOwn(t *testing.T) {
	want := map[string]bool{"127.0.1.1": true, "::ffff:127.0.0.2": true, "::": true, "203.0.113.77": false}
	assigned, err := net.InterfaceAddrs()
	if err != nil {
		t.Fatal(err)
	}
	for _, address := range assigned {
		want[netip.MustParsePrefix(address.String()).Addr().String()] = true
	}
	for address, own := range want {
		if isOwnMachine(netip.MustParseAddr(address)) != own {
			t.Errorf("%s: want %t", address, own)
		}
	}
}
