package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/sandbox"
)

// MaxIdle is how long a warm checkout is kept without being used.
const MaxIdle = 14 * 24 * time.Hour

// warmFile marks a checkout as closed in good order, and holds its size.
func warmFile(checkout string) string { return filepath.Join(checkout+privateSuffix, "warm") }

// parkedDir holds git's own folder for a checkout while that is warm. There git does
// not see it, so the checkout is in no `git worktree list` and keeps no commit alive.
func parkedDir(common, checkout string) string {
	return filepath.Join(common, "dojo", "warm", filepath.Base(checkout))
}

func isWarm(record string) bool {
	path, err := os.ReadFile(record)
	if err == nil {
		_, err = os.Stat(warmFile(string(path)))
	}
	return err == nil
}

// Close leaves the checkout warm for the next [Manager.Reopen] of its name. size is what it holds, in bytes.
func (c *Checkout) Close(ctx context.Context, size int64) error {
	defer c.record.Close()
	parked := parkedDir(c.repo.Common, c.Path)
	err := os.MkdirAll(filepath.Dir(parked), 0o700)
	for _, part := range []string{c.Scratch, c.temp, c.OutputFile()} {
		err = errors.Join(err, sandbox.RemoveAll(part))
	}
	if err != nil {
		return err
	}
	return c.manager.withWorktreeLock(context.WithoutCancel(ctx), func() error {
		if err := os.Rename(c.repo.Dir, parked); err != nil {
			return err
		}
		return os.WriteFile(warmFile(c.Path), []byte(strconv.FormatInt(size, 10)), 0o600)
	})
}

// reuseWarm takes a warm checkout back into use, and reports whether there was one.
func (c *Checkout) reuseWarm() bool {
	// Whatever ran in it may have rewritten its link to git.
	link := filepath.Join(c.Path, ".git")
	return os.Remove(warmFile(c.Path)) == nil &&
		os.MkdirAll(filepath.Dir(c.repo.Dir), 0o700) == nil &&
		os.Rename(parkedDir(c.repo.Common, c.Path), c.repo.Dir) == nil &&
		sandbox.RemoveAll(link) == nil &&
		os.WriteFile(link, []byte("gitdir: "+c.repo.Dir+"\n"), 0o644) == nil
}

// A Warm is a checkout that is kept between runs.
type Warm struct {
	Path string `json:"path"`
	// Clone is the git directory of the repository that it belongs to, and Here means that that is this one.
	Clone string    `json:"clone"`
	Here  bool      `json:"here"`
	Bytes int64     `json:"bytes"`
	Used  time.Time `json:"used"`
}

// Size returns the bytes that some checkouts take together.
func Size(checkouts []Warm) (bytes int64) {
	for _, w := range checkouts {
		bytes += w.Bytes
	}
	return bytes
}

// Warm lists the user's warm checkouts in every repository, the last used first.
func (m *Manager) Warm() []Warm {
	warm := []Warm{}
	// Looking must not make the folders, as [Manager.Places] would.
	dirs := []string{m.state}
	state, _ := filepath.EvalSymlinks(m.state) // it need not exist yet
	if !plainPath.MatchString(state) && ownedAlone(sharedRoot()) == nil {
		dirs = append(dirs, sharedRoot())
	}
	for _, dir := range dirs {
		dir, _ = filepath.EvalSymlinks(dir)
		entries, _ := os.ReadDir(dir) // with no folder there are none
		for _, entry := range entries {
			name, isOwner := strings.CutSuffix(entry.Name(), ownerSuffix)
			if !isOwner {
				continue
			}
			if w, ok := m.readWarm(filepath.Join(dir, name)); ok {
				warm = append(warm, w)
			}
		}
	}
	slices.SortFunc(warm, func(a, b Warm) int { return b.Used.Compare(a.Used) })
	return warm
}

func (m *Manager) readWarm(path string) (Warm, bool) {
	info, statErr := os.Stat(warmFile(path))
	size, sizeErr := os.ReadFile(warmFile(path))
	owner, ownerErr := os.ReadFile(path + ownerSuffix)
	if errors.Join(statErr, sizeErr, ownerErr) != nil {
		return Warm{}, false
	}
	bytes, _ := strconv.ParseInt(string(size), 10, 64) // one that is being written counts next time
	return Warm{Path: path, Clone: string(owner), Here: string(owner) == m.repo.Common, Bytes: bytes, Used: info.ModTime()}, true
}

// Bound removes warm checkouts until the rest fit in limit bytes, the least recently used
// first. It also removes those that have been idle too long, or whose repository is gone.
func (m *Manager) Bound(limit int64, now time.Time) (err error) {
	var total int64
	for _, w := range m.Warm() {
		_, statErr := os.Stat(w.Clone)
		wanted := statErr == nil && now.Sub(w.Used) < MaxIdle
		fits := limit > 0 && total+w.Bytes <= limit
		if wanted && fits {
			total += w.Bytes
		} else {
			err = errors.Join(err, m.Evict(w))
		}
	}
	return err
}

// Evict removes a warm checkout, unless it has come into use.
func (m *Manager) Evict(w Warm) error {
	if _, err := os.Stat(w.Clone); err == nil {
		// Its name follows "dojo-" and the clone's key. The record stays for that clone's next sweep.
		name := strings.SplitN(filepath.Base(w.Path), "-", 3)
		held, err := tryLock(filepath.Join(w.Clone, "dojo", "checkouts", name[len(name)-1]))
		if held == nil {
			return err
		}
		defer held.Close()
	}
	if err := os.Remove(warmFile(w.Path)); errors.Is(err, os.ErrNotExist) {
		return nil // another process was first
	}
	return m.eraseFiles(w.Path, w.Clone)
}
