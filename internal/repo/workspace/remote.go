package workspace

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
)

// WithRemote returns a manager of the same checkouts, for a clone that shares its tasks with others through a remote.
func (m *Manager) WithRemote(remote *git.Remote) *Manager {
	shared := *m
	shared.remote = remote
	return &shared
}

// Remote returns the remote through which other clones share the tasks, or nil if none do.
func (m *Manager) Remote() *git.Remote { return m.remote }

// Shared reports whether other clones share the tasks.
func (m *Manager) Shared() bool { return m.remote != nil }

// Obtain fetches the remote's branches under the prefixes if this clone lacks one of
// some commits, and returns those that it still lacks. With no remote it only looks.
func (m *Manager) Obtain(ctx context.Context, commits []string, prefixes ...string) (absent []string, err error) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(id string) bool { return id == "" })
	absent, err = m.repo.Absent(ctx, commits)
	if len(absent) == 0 || m.remote == nil {
		return absent, err
	}
	// Two fetches would fight over the tracking refs.
	lock, err := m.Lock(ctx, "fetch", "a fetch from the remote")
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := m.remote.Fetch(ctx, prefixes...); err != nil {
		return nil, err
	}
	return m.repo.Absent(ctx, absent)
}
