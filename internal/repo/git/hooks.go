package git

import (
	"context"
	"os"
	"path/filepath"
)

// HooksDir returns the folder in which the user's own git looks for hooks, or "" if core.hooksPath switches them off.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	values, err := r.List(ctx, "config", "-z", "--type=path", "--get-all", "core.hooksPath")
	if err != nil {
		return "", err
	}
	// The last value is the one with which dojo keeps hooks out of its own git commands.
	if len(values) < 2 {
		return filepath.Join(r.Common, "hooks"), nil
	}
	switch dir := values[len(values)-2]; {
	case dir == "" || dir == os.DevNull:
		return "", nil
	case filepath.IsAbs(dir):
		return dir, nil
	default:
		return filepath.Join(r.Root, dir), nil
	}
}
