package land

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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
	j.Token = "dojo accept " + rand.Text() + "\n"
	record, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	if err := renameio.WriteFile(journalFile(l.workspaces), record, 0o644); err != nil {
		return nil, err
	}
	repo := l.repo.WithEnv(proc.MarkEnv(l.workspaces.Mark("landing")))
	staged := repo.WithEnv("GIT_INDEX_FILE=" + filepath.Join(j.workDir(), "index"))
	if err := l.ready(ctx, staged, j); err != nil {
		return nil, errors.Join(err, j.close(journalFile(l.workspaces)))
	}

	_, err = staged.Run(ctx, "read-tree", "-m", "-u", j.From, j.To)
	if err == nil {
		_, err = repo.Run(ctx, "update-ref", "-m", "dojo accept", j.Ref, j.To, j.From)
	}
	if err == nil {
		err = os.Rename(filepath.Join(j.workDir(), "index"), filepath.Join(j.Dir, "index"))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("landing on %s: %w", j.Ref, err), l.maintenance.resume(ctx))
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

// ready takes the index's lock and makes sure, now that it is held, that the landing can go through.
func (l *Lander) ready(ctx context.Context, staged *git.Repo, j journal) error {
	token := filepath.Join(j.workDir(), "token")
	if err := errors.Join(os.RemoveAll(j.workDir()), os.Mkdir(j.workDir(), 0o755)); err != nil {
		return err
	}
	if err := renameio.WriteFile(token, []byte(j.Token), 0o644); err != nil {
		return err
	}
	// Take index.lock with a hard link, which has the token in it from the start and fails if the lock exists.
	err := os.Link(token, j.lockFile())
	if errors.Is(err, fs.ErrExist) {
		return fault.Outside("git",
			"nothing landed, because %s exists. If no git command is running, delete it and accept again", j.lockFile())
	}
	if err != nil {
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
	if err := git.CopyIndex(filepath.Join(j.Dir, "index"), filepath.Join(j.workDir(), "index")); err != nil {
		return err
	}
	// Exit code 1 means that some files are edited, which is allowed.
	if _, err := staged.Run(ctx, "update-index", "-q", "--refresh"); err != nil && !git.Exited(err, 1) {
		return err
	}
	_, err = staged.Run(ctx, "read-tree", "--dry-run", "-m", "-u", j.From, j.To)
	if refusal, ok := errors.AsType[*git.Error](err); ok {
		return fault.Refused("overlap", "nothing landed, because git cannot update your working tree: %s", refusal.Stderr)
	}
	return err
}
