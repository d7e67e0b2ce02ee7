package land

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/task"
)

// advance moves the branch, the index and the working tree to the landing's
// commit, and records the tasks as accepted.
//
// It does what `git merge --ff-only` would, in steps of its own. That way no
// setting such as merge.autoStash takes part, and the index.lock has content
// by which recovery can tell it from one that the user's git holds.
func (l *Lander) advance(ctx context.Context, j journal) ([]task.Task, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	ctx = context.WithoutCancel(ctx)
	if j.From == j.To {
		return l.store.Accept(ctx, j.Landings)
	}
	j.Version = journalVersion
	j.Root, j.Dir = l.repo.Root, l.repo.Dir
	j.Token = tokenPrefix + rand.Text() + "\n"
	record, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	if err := renameio.WriteFile(journalFile(l.workspaces), record, 0o600); err != nil {
		return nil, err
	}
	repo := l.repo.WithEnv(proc.MarkEnv(l.workspaces.Mark("landing")))
	staged := repo.WithEnv("GIT_INDEX_FILE=" + j.stagedIndex())
	if err := l.lockAndCheck(ctx, staged, j); err != nil {
		return nil, errors.Join(err, j.close(journalFile(l.workspaces)))
	}

	_, err = staged.Run(ctx, "read-tree", "-m", "-u", j.From, j.To)
	if err == nil {
		_, err = repo.Run(ctx, "update-ref", "-m", "dojo accept", j.Ref, j.To, j.From)
	}
	if err == nil {
		err = os.Rename(j.stagedIndex(), j.index())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("landing on %s: %w", j.Ref, err), l.maintenance.recoverLanding(ctx))
	}
	if err := j.unlock(); err != nil {
		return nil, err
	}
	accepted, err := l.store.Accept(ctx, j.Landings)
	if err != nil {
		return nil, err
	}
	return accepted, j.close(journalFile(l.workspaces))
}

// lockAndCheck takes the index's lock and makes sure, now that it is held, that the landing can go through.
func (l *Lander) lockAndCheck(ctx context.Context, staged *git.Repo, j journal) error {
	if err := j.lock(); err != nil {
		return err
	}
	ref, refErr := l.repo.Branch(ctx)
	head, headErr := l.repo.Head(ctx)
	if err := errors.Join(refErr, headErr); err != nil {
		return err
	}
	if ref != j.Ref || head != j.From {
		return fault.Refused("moved", "nothing landed, because the branch moved while the gates ran: accept again")
	}
	if err := l.refuseOverlap(ctx, j.From, j.To); err != nil {
		return err
	}
	if err := git.CopyIndex(j.index(), j.stagedIndex()); err != nil {
		return err
	}
	// Exit code 1 means that some files are edited, which is allowed.
	if _, err := staged.Run(ctx, "update-index", "-q", "--refresh"); err != nil && !git.Exited(err, 1) {
		return err
	}
	_, err := staged.Run(ctx, "read-tree", "--dry-run", "-m", "-u", j.From, j.To)
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		return fault.Refused("overlap", "nothing landed, because git cannot update your working tree: %s", refusal.Stderr)
	}
	return err
}
