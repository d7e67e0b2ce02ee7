package app

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dojo/dojo/internal/sys/private"
)

// ownFolders returns where the app keeps records, and the folders that are dojo's but hold
// more than records: the files of a checkout have to keep the modes that tests expect.
func (a *App) ownFolders() (records, others []string, err error) {
	dirs, err := a.dirs()
	if err != nil {
		return nil, nil, err
	}
	records = []string{filepath.Join(dirs.State, "consent")}
	for _, name := range []string{"trust", "sessions", "projects", "global-state.json"} {
		records = append(records, filepath.Join(dirs.Data, name))
	}
	if a.repository != nil {
		records = append(records, a.repository.clone.workspaces.Path())
	}
	others = []string{filepath.Join(dirs.State, "worktrees"), filepath.Join(dirs.State, "clones")}
	// A folder that the user names may hold anything else of theirs.
	if a.getenv("DOJO_HOME") == "" {
		others = append(others, dirs.Data, dirs.State)
	}
	return records, others, nil
}

// restrictFolders keeps other users out of dojo's folders. It is quick, and enough to hide what they hold.
func (a *App) restrictFolders() {
	if records, others, err := a.ownFolders(); err == nil {
		_ = private.Restrict(append(records, others...)...) // restrictRecords reports a failure
	}
}

// restrictRecords also restricts each record, whichever release wrote it, so that it stays private in a copy.
func (a *App) restrictRecords() {
	records, others, err := a.ownFolders()
	if err != nil {
		return // without its folders the app has written nothing
	}
	if err := errors.Join(private.Restrict(others...), private.RestrictAll(records...)); err != nil {
		a.Warn(fmt.Sprintf("other users may be able to read dojo's records: %v", err))
	}
}
