package forge

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/dojo/dojo/internal/sys/memo"
)

// keptFor is how long a reply is remembered.
const keptFor = 14 * 24 * time.Hour

// A cache holds, from one process to the next, a forge's last replies and when its rate limit lifts.
// It only saves requests, so what cannot be read or written is passed over.
type cache struct {
	dir string
	now func() time.Time
}

func (c cache) file(key string) string {
	return filepath.Join(c.dir, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(key))))
}

func (c cache) load(address string) *reply {
	if answer, found := memo.Load[reply](c.file(address)); found {
		return &answer
	}
	return nil
}

func (c cache) store(address string, answer reply) { _ = memo.Store(c.file(address), answer) }
func (c cache) remove(address string)              { _ = os.Remove(c.file(address)) }

// pause keeps an API from being asked until a time, and for an hour at most, which is the longest that GitHub asks.
func (c cache) pause(root string, until time.Time) {
	if latest := c.now().Add(time.Hour); until.After(latest) {
		until = latest
	}
	_ = memo.Store(c.file("pause "+root), until)
}

// pausedUntil returns the zero time if an API may be asked now.
func (c cache) pausedUntil(root string) time.Time {
	if until, _ := memo.Load[time.Time](c.file("pause " + root)); until.After(c.now()) {
		return until
	}
	return time.Time{}
}

func (c cache) prune() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && c.now().Sub(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
}
