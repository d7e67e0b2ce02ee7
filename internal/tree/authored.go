package tree

import (
	"context"
	"slices"
)

// Authored lists the ordinary files that the repository's own people write.
// The caller must not change the list.
func (t *Tree) Authored(context.Context) ([]File, error) {
	return slices.DeleteFunc(slices.Clone(t.files), func(f File) bool {
		return !f.Regular() || IsFixture(f.Path) || inDir(f.Path, "vendor", "node_modules", "third_party")
	}), nil
}
