package land

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

const journalVersion = 1

// tokenPrefix begins every journal's Token.
const tokenPrefix = "dojo accept "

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

// parseJournal returns an error unless a record is a whole journal, or one of a later version.
func parseJournal(record []byte) (j journal, err error) {
	err = json.Unmarshal(record, &j)
	if err != nil || j.Version > journalVersion {
		return j, err
	}
	if slices.Contains([]string{j.Root, j.Dir, j.From, j.To}, "") {
		return j, errors.New("it is incomplete")
	}
	return j, nil
}

func (j journal) index() string    { return filepath.Join(j.Dir, "index") }
func (j journal) lockFile() string { return filepath.Join(j.Dir, "index.lock") }

// workDir holds the index in the making. It is on the same file system as the real one.
func (j journal) workDir() string { return filepath.Join(j.Dir, "dojo-landing") }

// stagedIndex takes the place of the index once the branch has moved.
func (j journal) stagedIndex() string { return filepath.Join(j.workDir(), "index") }

// lock makes the landing's folder, and takes the index's lock.
func (j journal) lock() error {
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
	return err
}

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
