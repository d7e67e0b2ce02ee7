package land

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/task"
)

const journalVersion = 1

// A journal is written before a landing touches anything, and removed once
// the tasks are recorded as accepted.
type journal struct {
	Version int `json:"version"`
	// Root and Dir are the working tree and its git directory.
	Root string `json:"root"`
	Dir  string `json:"dir"`
	// Ref moves from one commit to the other.
	Ref  string `json:"ref"`
	From string `json:"from"`
	To   string `json:"to"`
	// Token is the content of the index.lock that this landing takes.
	Token    string         `json:"token"`
	Landings []task.Landing `json:"landings"`
}

func journalFile(workspaces *workspace.Manager) string { return workspaces.Path("landing.json") }

func (j journal) lockFile() string { return filepath.Join(j.Dir, "index.lock") }

// workDir holds the index in the making. It is on the same file system as the real one.
func (j journal) workDir() string { return filepath.Join(j.Dir, "dojo-landing") }

// unlock removes the index's lock if it is this landing's.
func (j journal) unlock() error {
	if content, err := os.ReadFile(j.lockFile()); err == nil && string(content) == j.Token {
		return os.Remove(j.lockFile())
	}
	return nil
}

// close removes all that the landing kept in the git directory, and the journal's file last.
func (j journal) close(file string) error {
	if err := errors.Join(j.unlock(), os.RemoveAll(j.workDir())); err != nil {
		return err
	}
	return os.Remove(file)
}
