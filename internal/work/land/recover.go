package land

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
)

// recoverLanding finishes a landing whose branch has moved, and undoes one whose
// branch has not. The caller holds the landing lock.
func (m *Maintenance) recoverLanding(ctx context.Context) error {
	if !m.hasUnfinishedLanding() {
		return nil
	}
	record, err := os.ReadFile(journalFile(m.workspaces))
	if errors.Is(err, fs.ErrNotExist) {
		return m.abandonLanding(ctx, err)
	}
	if err != nil {
		return err
	}
	j, err := parseJournal(record)
	if err != nil {
		return m.abandonLanding(ctx, err)
	}
	if j.Version > journalVersion {
		return fault.Input("version",
			"%s was written by a newer dojo: run that one to finish its accept", journalFile(m.workspaces))
	}
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(proc.KillMarked(ctx, m.workspaces.Mark("landing")), j.unlock()); err != nil {
		return err
	}

	tip, err := m.repo.Resolve(ctx, j.Ref)
	landed := false
	if tip != "" {
		landed, err = m.repo.IsAncestor(ctx, j.To, tip)
	}
	if err != nil {
		return err
	}
	if err := m.repairWorkingTree(ctx, j, landed); err != nil {
		m.warn(fmt.Sprintf("an accept was cut short in %s, and `git status` there may show what it left: %v", j.Root, err))
	}
	if landed {
		// A database that was lost meanwhile has no tasks to record it for.
		_, err := m.store.Accept(ctx, j.Landings)
		if err != nil && !fault.HasClass(err, fault.ClassInput) {
			return err
		}
		m.warn("finished an accept that was cut short")
	} else {
		m.warn("undid an accept that was cut short; its tasks still wait for review")
	}
	return j.close(journalFile(m.workspaces))
}

// repairWorkingTree brings the index and the files that the landing touches in line with the branch.
func (m *Maintenance) repairWorkingTree(ctx context.Context, j journal, landed bool) error {
	repo := m.repo.At(j.Root, j.Dir)
	head, err := repo.Head(ctx)
	if err != nil {
		return err
	}
	expected := j.From
	if landed {
		expected = j.To
	}
	if head != expected {
		return errors.New("HEAD has moved since")
	}
	changes, err := repo.Diff(ctx, j.From, j.To)
	if err != nil {
		return err
	}
	// Leave alone the paths whose index entry differs from the old commit: the user has staged those since.
	staged, err := repo.List(ctx, "diff-index", "--cached", "--name-only", "-z", "--no-renames", j.From)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return slices.Contains(staged, c.New.Path) })
	if !landed {
		return undo(ctx, repo, j, changes)
	}
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.New.Path)
	}
	if len(paths) > 0 {
		_, err = repo.Feed(ctx, git.Join(paths), "reset", "--quiet", j.To, "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	return err
}

// undo restores the files that hold nothing but what the landing was writing.
func undo(ctx context.Context, repo *git.Repo, j journal, changes []git.Change) error {
	var restore, foreign []string
	for _, change := range changes {
		name := change.New.Path
		onDisk, exists := readEntry(filepath.Join(j.Root, name))
		holds := func(commit string, e git.Entry, same func(want, got []byte) bool) bool {
			want, err := repo.Run(ctx, "cat-file", "--filters", commit+":"+name)
			return e.Exists() && err == nil && same(want, onDisk)
		}
		isOld := exists && holds(j.From, change.Old, bytes.Equal)
		switch {
		case isOld && change.Old.Mode == change.New.Mode:
			// The landing did not get to it.
		case exists && !isOld && !holds(j.To, change.New, bytes.HasPrefix): // a file that was half written holds a prefix
			foreign = append(foreign, name)
		case change.Old.Exists():
			restore = append(restore, name)
		case exists:
			if err := os.Remove(filepath.Join(j.Root, name)); err != nil {
				return err
			}
		}
	}
	if _, err := repo.Feed(ctx, git.Join(restore), "checkout-index", "--force", "--index", "-z", "--stdin"); err != nil {
		return err
	}
	if len(foreign) > 0 {
		return fmt.Errorf("dojo left %s alone, as someone has edited there since", strings.Join(foreign, ", "))
	}
	return nil
}

// readEntry returns a file's content or a symlink's target. A directory with
// anything in it exists, and matches no content.
func readEntry(path string) (content []byte, exists bool) {
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), true
	}
	if entries, err := os.ReadDir(path); err == nil {
		return []byte("\x00directory"), len(entries) > 0
	}
	content, err := os.ReadFile(path)
	return content, err == nil
}
