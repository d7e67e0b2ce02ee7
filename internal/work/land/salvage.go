package land

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// salvage makes a dead holder's uncommitted work the draft of its task.
func (m *Maintenance) salvage(ctx context.Context, name, base string, work workspace.Work) error {
	id, lease := task.ParseRef("/" + name)
	t, err := m.store.Get(ctx, id)
	unknownTask := fault.HasClass(err, fault.ClassInput)
	unknownLease := err == nil && lease > t.Lease
	if unknownTask || unknownLease {
		return m.rescue(ctx, name, cmp.Or(base, "HEAD"), work)
	}
	if err != nil {
		return err
	}
	commit, err := m.repo.AsDojo().Commit(ctx, work.Tree, t.Base, "Work in progress on task "+id)
	if err != nil {
		return err
	}
	left, err := work.Since(ctx, m.repo, t.Account.LeftOut)
	if err != nil {
		return err
	}
	if kept, err := m.store.Salvage(ctx, id, lease, commit, left); !kept {
		return err
	}
	m.warnOfLeftOut(id, work.LeftOut)
	_, err = m.repo.Run(ctx, "update-ref", task.DraftPrefix+name, commit)
	return err
}

// rescue gives a ref to the work of a lease that the database has no record of, as after its loss.
func (m *Maintenance) rescue(ctx context.Context, name, base string, work workspace.Work) error {
	id, _ := task.ParseRef("/" + name)
	commit, err := m.repo.AsDojo().Commit(ctx, work.Tree, base, "Work in progress on task "+id)
	if err != nil {
		return err
	}
	ref := task.DraftPrefix + name
	if _, err := m.repo.Run(ctx, "update-ref", ref, commit); err != nil {
		return err
	}
	m.warn(fmt.Sprintf("the database has no record of the work on task %s that was cut short. It is saved: see `git show %s`", id, ref))
	m.warnOfLeftOut(id, work.LeftOut)
	return nil
}

func (m *Maintenance) warnOfLeftOut(id string, left workspace.LeftOut) {
	for _, o := range left.Stranded() {
		m.warn("task " + id + ": " + o.WithCopy())
	}
}
