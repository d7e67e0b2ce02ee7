package land

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/dojo/dojo/internal/sys/proc"
)

// hasUnfinishedLanding reports whether a landing has left anything behind. Its folder is made after its journal, and removed before it.
func (m *Maintenance) hasUnfinishedLanding() bool {
	_, journalErr := os.Stat(journalFile(m.workspaces))
	_, folderErr := os.Stat(journal{Dir: m.repo.Dir}.workDir())
	return journalErr == nil || folderErr == nil
}

// abandonLanding cleans up after a landing whose journal is missing or damaged. Nothing says what it
// was to do, so the branch, the index and the files stay as they are. The caller holds the landing lock.
func (m *Maintenance) abandonLanding(ctx context.Context, cause error) error {
	file := journalFile(m.workspaces)
	if err := proc.KillMarked(ctx, m.workspaces.Mark("landing")); err != nil {
		return err
	}
	left := journal{Dir: m.repo.Dir}
	if token, _ := os.ReadFile(left.lockFile()); strings.HasPrefix(string(token), tokenPrefix) {
		left.Token = string(token)
		if err := left.unlock(); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(left.workDir()); err != nil {
		return err
	}
	state := "missing"
	if !errors.Is(cause, fs.ErrNotExist) {
		state = fmt.Sprintf("damaged (%v), and is now %s.damaged", cause, file)
		if err := os.Rename(file, file+".damaged"); err != nil {
			return err
		}
	}
	const advice = "If `git status` shows changes that are not yours, put them aside with `git stash --include-untracked`. " +
		"Then run `dojo accept` again: a task that did land is not applied twice."
	problem := fmt.Sprintf("an accept was cut short, and cannot be finished or undone: its journal %s is %s.", file, state)
	m.warn(strings.TrimSpace(problem + "\n" + advice + "\n" + Survivors(ctx, m.repo)))
	return nil
}
