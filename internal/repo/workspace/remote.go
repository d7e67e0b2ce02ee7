package workspace

import (
	"context"
	"slices"
)

// Obtain fetches the remote's branches under the prefixes if this clone lacks one of
// some commits, and returns those that it still lacks. With no remote it only looks.
func (m *Manager) Obtain(ctx context.Context, commits []string, prefixes ...string) (absent []string, err error) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(id string) bool { return id == "" })
	if absent, err = m.repo.Absent(ctx, commits); len(absent) == 0 || m.Remote == nil {
		return absent, err
	}
	// Two fetches would fight over the tracking refs.
	lock, err := m.Lock(ctx, "fetch")
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := m.Remote.Fetch(ctx, prefixes...); err != nil {
		return nil, err
	}
	return m.repo.Absent(ctx, absent)
}
