package land

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// CodeQueued is the code of the error for an accept of what is in the backlog already.
const CodeQueued = "queued"

// A Backlog holds the accepts that were acknowledged and have yet to land, since each may have to wait
// for the tests. It is on disk, so a process that stops loses none. Each working tree has its own.
type Backlog struct {
	repo       *git.Repo
	workspaces *workspace.Manager
	store      *task.Store
}

// Backlog returns the backlog of this working tree.
func (r *Review) Backlog() *Backlog {
	return &Backlog{repo: r.repo, workspaces: r.workspaces, store: r.store}
}

// Terms are what a person says with an accept. See [Options].
type Terms struct {
	// Commits are those that the person reviewed.
	Commits []string `json:"commits"`
	Branch  string   `json:"branch"`
	Waive   []string `json:"waive"`
	Exam    bool     `json:"exam"`
	// NoVerify passes over the person's git hooks.
	NoVerify bool `json:"no_verify"`
	// Unread means that the changes were accepted for their grade alone, as with [Options.All].
	Unread bool `json:"unread"`
}

// An Accept is an entry in a backlog.
type Accept struct {
	ID      string   `json:"id"`
	Changes []Change `json:"changes"`
	Terms
	// Outcome is nil while it waits. Afterwards it is kept only if the person has to hear of it.
	Outcome *Outcome `json:"outcome"`
}

// A Change is a task as it was when it was accepted. Any later work on it is under another lease.
type Change struct {
	Task  string `json:"task"`
	Title string `json:"title"`
	Lease int    `json:"lease"`
}

// Has reports whether the accept names a task.
func (a Accept) Has(id string) bool {
	return slices.ContainsFunc(a.Changes, func(c Change) bool { return c.Task == id })
}

// Add stores an accept of some tasks. It refuses at once a task that does not wait for review, or is queued already.
// With no branch in the terms, it is for the one that is current now.
func (b *Backlog) Add(ctx context.Context, ids []string, terms Terms) (Accept, error) {
	seen, err := ParseSeen(terms.Commits...)
	if err != nil {
		return Accept{}, err
	}
	if terms.Branch, err = b.branch(ctx, terms.Branch); err != nil {
		return Accept{}, err
	}
	added := Accept{ID: rand.Text(), Terms: terms}
	err = b.update(ctx, func(all []Accept) ([]Accept, error) {
		for _, id := range ids {
			t, err := b.store.Get(ctx, id)
			if err != nil {
				return nil, err
			}
			change := Change{Task: t.ID, Title: t.Title, Lease: t.Lease}
			queued := func(a Accept) bool { return a.Outcome == nil && slices.Contains(a.Changes, change) }
			switch {
			case !added.applies(change, t):
				return nil, task.WrongStatus(t, "accepted", task.Completed)
			case slices.ContainsFunc(all, queued):
				return nil, fault.Refused(CodeQueued, "task %s is accepted already, and waits for its turn to land", t.ID)
			}
			added.Changes = append(added.Changes, change)
		}
		// What came of an earlier accept of the same tasks is no longer news.
		all = slices.DeleteFunc(all, func(a Accept) bool { return a.Outcome != nil && added.covers(a) })
		return append(all, added), seen.require(ctx, b.store, ids...)
	})
	return added, err
}

// branch returns the current branch, provided that it is the one that the person has named, if they named any.
func (b *Backlog) branch(ctx context.Context, named string) (string, error) {
	ref, err := b.repo.Branch(ctx)
	current := strings.TrimPrefix(ref, "refs/heads/")
	switch {
	case err != nil:
		return "", err
	case current == "":
		return "", fault.Input("detached", "HEAD is detached, so there is no branch to land on: `git switch` to one, then accept again")
	case cmp.Or(named, current) != current:
		return "", fault.Refused("moved", "nothing landed, because you accepted this for %.200s and are now on %s: "+
			"switch back, or accept it again here", named, current)
	}
	return current, nil
}

// applies reports whether a task is still as it was accepted. If not, it has landed, or the accept is withdrawn.
func (a Accept) applies(c Change, t task.Task) bool {
	waivable := t.Status == task.Failed && len(a.Waive) > 0
	return t.Lease == c.Lease && (t.Status == task.Completed || waivable)
}

// covers reports whether the accept names every task of another.
func (a Accept) covers(other Accept) bool {
	return !slices.ContainsFunc(other.Changes, func(c Change) bool { return !a.Has(c.Task) })
}

// List returns the accepts that wait, each with only the changes that it still applies to, and those that have an outcome.
func (b *Backlog) List(ctx context.Context) (waiting, ended []Accept, err error) {
	all, err := b.read()
	for _, a := range all {
		if a.Outcome != nil {
			ended = append(ended, a)
			continue
		}
		if a.Changes, _, err = b.standing(ctx, a); err != nil {
			return nil, nil, err
		}
		waiting = append(waiting, a)
	}
	return waiting, ended, err
}

// standing returns the changes that an accept still applies to, and the tasks of the others.
func (b *Backlog) standing(ctx context.Context, a Accept) (standing []Change, others []task.Task, err error) {
	ids := make([]string, len(a.Changes))
	for i, c := range a.Changes {
		ids[i] = c.Task
	}
	tasks, err := b.store.Some(ctx, ids)
	for _, t := range tasks {
		c := a.Changes[slices.Index(ids, t.ID)]
		if a.applies(c, t) {
			standing = append(standing, c)
		} else {
			others = append(others, t)
		}
	}
	return standing, others, err
}

// Dismiss forgets the outcomes of some accepts.
func (b *Backlog) Dismiss(ctx context.Context, ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	return b.update(ctx, func(all []Accept) ([]Accept, error) {
		return slices.DeleteFunc(all, func(a Accept) bool { return a.Outcome != nil && slices.Contains(ids, a.ID) }), nil
	})
}
