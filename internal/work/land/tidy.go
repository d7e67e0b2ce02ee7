package land

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// Tidy deletes the refs and review checkouts that no task needs any more, even if ctx has ended.
// What it cannot delete now it warns of, and tries again next time.
func (m *Maintenance) Tidy(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	if err := m.tidy(ctx); err != nil {
		m.warn("could not delete the branches of finished tasks: " + err.Error())
	}
	for _, name := range m.workspaces.Reviews() {
		id, _ := task.ParseRef("/" + name)
		t, err := m.store.Get(ctx, id)
		if err != nil && !fault.HasClass(err, fault.ClassInput) {
			m.warn("could not tell whether a review checkout is still needed: " + err.Error())
			return
		}
		stillWaits := err == nil && t.Status == task.Completed
		if stillWaits && name == reviewName(t) {
			continue
		}
		if err := m.workspaces.RemoveReview(ctx, name); err != nil {
			m.warn(err.Error())
		}
	}
}

// reviewName is the name of the checkout in which a person tries a task.
func reviewName(t task.Task) string { return t.Ref("") }

func (m *Maintenance) tidy(ctx context.Context) error {
	lock, err := m.workspaces.Lock(ctx, "refs", "the branches of tasks to be tidied")
	if err != nil {
		return err
	}
	defer lock.Close()
	// Refs are read before tasks, since a task records a commit before a ref does.
	out, err := m.repo.Run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)",
		task.DraftPrefix, task.BranchPrefix, task.SpareBranchPrefix)
	if err != nil {
		return err
	}
	var deletions strings.Builder
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		if checkedOut := len(fields) > 2; checkedOut {
			continue
		}
		ref, commit := fields[0], fields[1]
		unneeded, err := m.isUnneeded(ctx, ref, commit)
		if err != nil {
			return err
		}
		if unneeded {
			deletions.WriteString("delete " + ref + " " + commit + "\n")
		}
	}
	if deletions.Len() > 0 {
		_, err = m.repo.Feed(ctx, []byte(deletions.String()), "update-ref", "--stdin")
	}
	return err
}

// isUnneeded reports whether dojo made a ref, nobody has moved it, and its task is done with it.
func (m *Maintenance) isUnneeded(ctx context.Context, ref, commit string) (bool, error) {
	for _, prefix := range task.BranchPrefixes() {
		if project, ok := strings.CutPrefix(ref, task.ProjectBranch(prefix, "")); ok {
			tracks, err := m.store.OfProject(ctx, project)
			if err != nil || slices.ContainsFunc(tracks, func(t task.Task) bool { return t.Status == task.Completed }) {
				return false, err
			}
			return m.store.MadeFor(ctx, project, commit)
		}
	}
	id, lease := task.ParseRef(ref)
	t, err := m.store.Get(ctx, id)
	if fault.HasClass(err, fault.ClassInput) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if lease > t.Lease {
		return false, nil // the database is an older copy, which knows nothing of this work
	}
	isDraftRef := strings.HasPrefix(ref, task.DraftPrefix)
	beingWritten := t.Status.Leased() && lease == t.Lease
	awaitsReview := ref == "refs/heads/"+t.Branch
	keepsDraft := isDraftRef && t.Status.Open() && (commit == t.Draft || commit == t.Commit)
	if beingWritten || awaitsReview || keepsDraft {
		return false, nil
	}
	attempts, err := m.store.Attempts(ctx, t.ID)
	madeByDojo := slices.ContainsFunc(attempts, func(a task.Attempt) bool { return a.Commit == commit })
	return isDraftRef || madeByDojo, err
}
