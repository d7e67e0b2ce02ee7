package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/proc"
)

// A Salvager is given the tree of the work in a checkout whose process has died.
type Salvager func(ctx context.Context, name, tree string) error

// A salvageRecord holds what another process needs to take a checkout's snapshot.
type salvageRecord struct {
	Copy []string          `json:"copy"`
	Made map[string]string `json:"made"`
}

func salvageFile(checkout string) string { return filepath.Join(checkout+privateSuffix, "will") }

// MarkAsWork says that the checkout's files are work from now on, to be salvaged if this process dies.
func (c *Checkout) MarkAsWork() error {
	content, err := json.Marshal(salvageRecord{c.recipe.Copy, c.made})
	if err != nil {
		return err
	}
	return renameio.WriteFile(salvageFile(c.Path), content, 0o600)
}

// Abandon lets go of a checkout that is marked as work, so that the next sweep salvages it.
func (c *Checkout) Abandon() error { return c.record.Close() }

// Has reports whether the named checkout holds work.
func (m *Manager) Has(name string) bool {
	_, err := m.marked(m.Path("checkouts", name))
	return err == nil
}

// Peek returns the tree of the work so far in the named checkout, which any process may be using.
func (m *Manager) Peek(ctx context.Context, name string) (string, error) {
	c, err := m.marked(m.Path("checkouts", name))
	if err != nil {
		return "", err
	}
	return c.Snapshot(ctx)
}

// marked returns enough of a checkout to take its snapshot. The error is
// [fs.ErrNotExist] if it is not marked as work, or belongs to another clone.
func (m *Manager) marked(record string) (*Checkout, error) {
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
	c.recipe.Copy, c.made = saved.Copy, saved.Made
	return c, err
}

// salvage hands over the work in a checkout that is marked as such, and reports whether the checkout may now go.
func (m *Manager) salvage(ctx context.Context, record string, salvager Salvager) (bool, error) {
	c, err := m.marked(record)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	if err := errors.Join(err, proc.KillMarked(ctx, filepath.Base(c.Path))); err != nil {
		return true, err
	}
	tree, err := c.Snapshot(ctx)
	if err == nil {
		err = salvager(ctx, filepath.Base(record), tree)
	}
	return ctx.Err() == nil, err
}
