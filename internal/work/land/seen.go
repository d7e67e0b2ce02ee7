package land

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// shortestCommit is the fewest digits that name a commit.
const shortestCommit = 7

// AsSeen returns a service that decides only on the given commits, which are
// those that the person was shown. It refuses a task that has another by now.
func (s *Service) AsSeen(commits ...string) (*Service, error) {
	if len(commits) == 0 {
		return nil, fault.Input("commit", "name the commit that you reviewed")
	}
	strict := *s
	strict.seen = nil
	for _, commit := range commits {
		commit = strings.ToLower(commit)
		if len(commit) < shortestCommit || strings.Trim(commit, "0123456789abcdef") != "" {
			return nil, fault.Input("commit", "%.80q is no commit id: give the one that you reviewed, or at least its first %d digits", commit, shortestCommit)
		}
		strict.seen = append(strict.seen, commit)
	}
	return &strict, nil
}

// unseen reports whether a task waits with a commit that the person was not shown.
func (s *Service) unseen(t task.Task) bool {
	return s.seen != nil && t.Status == task.Completed &&
		!slices.ContainsFunc(s.seen, func(commit string) bool { return strings.HasPrefix(t.Commit, commit) })
}

// checkSeen refuses the first of the tasks that has moved on. The caller holds
// the landing lock, without which no completed task changes.
func (s *Service) checkSeen(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		t, err := s.Store.Get(ctx, id)
		if err != nil {
			return err
		}
		if s.unseen(t) {
			return fault.Refused("stale", "task %s has moved on: its commit is now %s, which is not the one that you saw. Review it again", t.ID, git.Short(t.Commit))
		}
	}
	return nil
}
