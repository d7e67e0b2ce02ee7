package tree

import (
	"errors"
	"slices"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Require returns an error for each path or glob that matches none of the tree's files.
func (t *Tree) Require(patterns ...string) error {
	var errs []error
	for _, pattern := range patterns {
		matches := func(f File) bool { return Match([]string{pattern}, f.Path) }
		if pattern != "." && !slices.ContainsFunc(t.Files(), matches) {
			errs = append(errs, fault.Input("usage", "%s matches no file here, or only files that git ignores", pattern))
		}
	}
	return errors.Join(errs...)
}
