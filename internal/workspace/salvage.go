package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/proc"
)

// A Salvager is given the tree of the work in a checkout whose process has died.
type Salvager func(ctx context.Context, name, tree string) error

// A will holds what another process needs to take a checkout's snapshot.
type will struct {
	Copy []string          `json:"copy"`
	Made map[string]string `json:"made"`
}

func willFile(checkout string) string { return filepath.Join(checkout+privateSuffix, "will") }

// Insure says that the checkout's files are work from now on, to be salvaged if this process dies.
func (c *Checkout) Insure() error {
	content, err := json.Marshal(will{c.recipe.Copy, c.made})
	if err != nil {
		return err
	}
	return renameio.WriteFile(willFile(c.Path), content, 0o600)
}

// salvage hands over the work in an insured checkout, and reports whether the checkout may now go.
func (m *Manager) salvage(ctx context.Context, record string, salvager Salvager) (bool, error) {
	content, _ := os.ReadFile(record) // with no path there is no will
	c := &Checkout{Path: string(content), manager: m, repo: m.repo}
	content, err := os.ReadFile(willFile(c.Path))
	if owner, _ := os.ReadFile(c.Path + ownerSuffix); errors.Is(err, fs.ErrNotExist) || string(owner) != m.repo.Common {
		return true, nil
	}
	if salvager == nil {
		return false, nil
	}
	var w will
	if err := errors.Join(err, json.Unmarshal(content, &w), proc.KillMarked(ctx, filepath.Base(c.Path))); err != nil {
		return true, err
	}
	c.recipe.Copy, c.made = w.Copy, w.Made
	tree, err := c.Snapshot(ctx)
	if err == nil {
		err = salvager(ctx, filepath.Base(record), tree)
	}
	return ctx.Err() == nil, err
}
