package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/proc"
)

// A Salvager is given the work in a checkout whose process has died, and the
// commit that it began from. That is "" for a checkout of an earlier release.
type Salvager func(ctx context.Context, name, base string, work Work) error

// A salvageRecord holds what another process needs to take a checkout's snapshot.
type salvageRecord struct {
	Copy []string          `json:"copy"`
	Made map[string]string `json:"made"`
	Base string            `json:"base"`
}

func salvageFile(checkout string) string { return filepath.Join(checkout+privateSuffix, "will") }

// MarkAsWork says that the checkout's files are work from now on, to be salvaged if this process dies.
func (c *Checkout) MarkAsWork() error {
	content, err := json.Marshal(salvageRecord{c.recipe.Copy, c.made, c.commit})
	if err != nil {
		return err
	}
	return renameio.WriteFile(salvageFile(c.Path), content, 0o600)
}

// Abandon lets go of a checkout that is marked as work, so that the next sweep salvages it.
func (c *Checkout) Abandon() error { return c.record.Close() }

// Has reports whether the named checkout holds work.
func (m *Manager) Has(name string) bool {
	_, err := m.markedAsWork(m.Path("checkouts", name))
	return err == nil
}

// Peek returns the work so far in the named checkout, which any process may be using.
func (m *Manager) Peek(ctx context.Context, name string) (Work, error) {
	c, err := m.markedAsWork(m.Path("checkouts", name))
	if err != nil {
		return Work{}, err
	}
	return c.Collect(ctx)
}

// markedAsWork returns enough of a checkout to take its snapshot. The error is
// [fs.ErrNotExist] if it is not marked as work, or belongs to another clone.
func (m *Manager) markedAsWork(record string) (*Checkout, error) {
	path, _ := os.ReadFile(record) // with no path there is no salvage record
	c := &Checkout{Path: string(path), manager: m, repo: m.repo}
	if owner, _ := os.ReadFile(c.Path + ownerSuffix); string(owner) != m.repo.Common {
		return nil, fs.ErrNotExist
	}
	content, err := os.ReadFile(salvageFile(c.Path))
	var saved salvageRecord
	if err == nil {
		err = json.Unmarshal(content, &saved)
	}
	c.recipe.Copy, c.made, c.commit = saved.Copy, saved.Made, saved.Base
	return c, err
}

// salvage hands over the work in a checkout that is marked as such, and reports whether the checkout may now go.
func (m *Manager) salvage(ctx context.Context, record string, salvager Salvager) (bool, error) {
	c, err := m.markedAsWork(record)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	err = errors.Join(err, proc.KillMarked(ctx, filepath.Base(c.Path)))
	if err == nil {
		err = c.handOver(ctx, filepath.Base(record), salvager)
	}
	switch {
	case ctx.Err() != nil:
		return false, err
	case err == nil:
		return true, nil
	}
	if _, statErr := os.Stat(c.Path); errors.Is(statErr, fs.ErrNotExist) {
		return true, err
	}
	return false, fmt.Errorf(
		"the work in %s could not be saved, so it stays: take what you need, and delete that folder: %w", c.Path, err)
}

func (c *Checkout) handOver(ctx context.Context, name string, salvager Salvager) error {
	work, err := c.Collect(ctx)
	if err != nil {
		return err
	}
	if work.LeftOut, err = c.Keep(work.LeftOut); err != nil {
		return err
	}
	return salvager(ctx, name, c.commit, work)
}
