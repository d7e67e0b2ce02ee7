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

// Seen holds the commits that a person was shown. A decision that comes with it is
// refused if a task has another commit by now. The zero Seen refuses nothing.
type Seen struct{ commits []string }

// ParseSeen reads the ids, whole or shortened, of at least one commit.
func ParseSeen(commits ...string) (Seen, error) {
	if len(commits) == 0 {
		return Seen{}, fault.Input("commit", "name the commit that you reviewed")
	}
	var seen Seen
	for _, commit := range commits {
		commit = strings.ToLower(commit)
		if len(commit) < shortestCommit || strings.Trim(commit, "0123456789abcdef") != "" {
			return Seen{}, fault.Input("commit",
				"%.80q is no commit id: give the one that you reviewed, or at least its first %d digits", commit, shortestCommit)
		}
		seen.commits = append(seen.commits, commit)
	}
	return seen, nil
}

// seenNow returns the commits of all the tasks that wait for review.
func seenNow(ctx context.Context, store *task.Store) (Seen, error) {
	waiting, err := store.Waiting(ctx, 0)
	seen := Seen{commits: []string{}}
	for _, t := range waiting {
		seen.commits = append(seen.commits, t.Commit)
	}
	return seen, err
}

// lacks reports whether a task waits with a commit that the person was not shown.
func (s Seen) lacks(t task.Task) bool {
	if s.commits == nil || t.Status != task.Completed {
		return false
	}
	return !slices.ContainsFunc(s.commits, func(commit string) bool { return strings.HasPrefix(t.Commit, commit) })
}

// require refuses the first of the tasks that has moved on. A caller that
// goes on to decide on them holds the lock that keeps them from changing, or looks again under it.
func (s Seen) require(ctx context.Context, store *task.Store, ids ...string) error {
	for _, id := range ids {
		t, err := store.Get(ctx, id)
		if err != nil {
			return err
		}
		if s.lacks(t) {
			return fault.Refused("stale",
				"task %s has moved on: its commit is now %s, which is not the one that you saw. Review it again",
				t.ID, git.Short(t.Commit))
		}
	}
	return nil
}
