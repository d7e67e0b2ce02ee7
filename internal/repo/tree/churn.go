package tree

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Busy picks the files that at least so many commits changed in the year up to
// the tree's commit. A history with fewer commits in all rules nothing out. The
// error may be one for which [NoHistory] holds.
func (t *Tree) Busy(ctx context.Context, paths []string, commits int) ([]string, error) {
	const year = 365 * 24 * time.Hour
	if err := t.HistoryErr(); err != nil {
		return nil, err
	}
	s := t.source
	return Recall(t, fmt.Sprintf("busy %d %q", commits, paths), func() ([]string, error) {
		if depth, err := s.repo.Depth(ctx, t.Commit, commits); err != nil || depth < commits {
			return paths, err
		}
		churn, err := s.repo.Churn(ctx, t.Commit, year, paths)
		if err != nil && ctx.Err() == nil && s.partial(ctx) {
			return nil, ErrTreeless
		}
		return slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return churn[name] < commits }), err
	})
}
