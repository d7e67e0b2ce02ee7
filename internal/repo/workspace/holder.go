package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"

	"github.com/gofrs/flock"
)

// A Holder shows the other processes in the clone that this one is alive. It is a
// file lock, which the system releases however the process ends. Unlike a process id,
// it cannot be reused by another process.
type Holder struct {
	// Name is what the process signs its leases with.
	Name string
	lock *flock.Flock
}

// Enter takes this process's holder lock. The caller closes the holder.
func (m *Manager) Enter(ctx context.Context) (*Holder, error) {
	id := rand.Text()
	h := &Holder{Name: m.holderPrefix() + id}
	err := m.withWorktreeLock(ctx, func() (err error) {
		h.lock, err = lock(ctx, m.Path("holders", id))
		return err
	})
	return h, err
}

// Close removes and releases the lock.
func (h *Holder) Close() error {
	return errors.Join(os.Remove(h.lock.Path()), h.lock.Close())
}

// Gone reports whether a holder is known to have ended. One on another
// machine is never known to.
func (m *Manager) Gone(holder string) bool {
	id, local := strings.CutPrefix(holder, m.holderPrefix())
	if !local {
		return false
	}
	probe := flock.New(m.Path("holders", id), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return free || errors.Is(err, os.ErrNotExist)
}

// holderPrefix begins the name of every holder in this clone, on this machine.
func (m *Manager) holderPrefix() string {
	host, _ := os.Hostname() // without a name, the clone's key still tells most holders apart
	return host + "/" + m.key + "/"
}
