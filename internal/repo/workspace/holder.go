package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"

	"github.com/gofrs/flock"
)

// A Holder is this process's sign of life to the others in the clone. It is a
// lock, which the system releases however the process ends, and so it cannot
// be confused by a process id that was given out again.
type Holder struct {
	// Name is what the process signs its leases with.
	Name string
	lock *flock.Flock
}

// Enter announces this process. The caller closes the holder.
func (m *Manager) Enter(ctx context.Context) (*Holder, error) {
	id := rand.Text()
	h := &Holder{Name: m.here() + id}
	err := m.inTurn(ctx, func() (err error) {
		h.lock, err = lock(ctx, m.Path("holders", id))
		return err
	})
	return h, err
}

// Close withdraws the sign of life.
func (h *Holder) Close() error {
	return errors.Join(os.Remove(h.lock.Path()), h.lock.Close())
}

// Gone reports whether a holder is known to have ended. One on another
// machine is never known to.
func (m *Manager) Gone(holder string) bool {
	id, local := strings.CutPrefix(holder, m.here())
	if !local {
		return false
	}
	probe := flock.New(m.Path("holders", id), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return free || errors.Is(err, os.ErrNotExist)
}

func (m *Manager) here() string {
	host, _ := os.Hostname() // without a name, the clone's key still tells most holders apart
	return host + "/" + m.key + "/"
}
