package land

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/fault"
)

const backlogVersion = 1

type storedBacklog struct {
	Version int      `json:"version"`
	Accepts []Accept `json:"accepts"`
}

// File returns where the backlog is kept. There is no such file while it is empty.
func (b *Backlog) File() string {
	name := "accepts.json"
	if b.repo.Dir != b.repo.Common {
		name = "accepts-" + filepath.Base(b.repo.Dir) + ".json"
	}
	return b.workspaces.Path(name)
}

func (b *Backlog) read() ([]Accept, error) {
	content, err := os.ReadFile(b.File())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var stored storedBacklog
	err = json.Unmarshal(content, &stored)
	if stored.Version > backlogVersion {
		return nil, fault.Input("version", "%s was written by a newer dojo: run that one to land its accepts", b.File())
	}
	if err != nil {
		return nil, fault.Outside("damaged", "%s is damaged (%w): delete it, and accept its changes again", b.File(), err)
	}
	return stored.Accepts, nil
}

// update replaces the accepts with what change makes of them, unless that fails.
func (b *Backlog) update(ctx context.Context, change func([]Accept) ([]Accept, error)) error {
	lock, err := b.workspaces.Lock(ctx, "backlog", "an accept to be stored")
	if err != nil {
		return err
	}
	defer lock.Close()
	all, err := b.read()
	if err != nil {
		return err
	}
	if all, err = change(all); err != nil {
		return err
	}
	if len(all) == 0 {
		return os.RemoveAll(b.File())
	}
	content, err := json.Marshal(storedBacklog{backlogVersion, all})
	if err != nil {
		return err
	}
	return renameio.WriteFile(b.File(), content, 0o600)
}
