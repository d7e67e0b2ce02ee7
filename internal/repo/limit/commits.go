package limit

import (
	"context"

	"github.com/dojo/dojo/internal/repo/git"
)

// Between returns the excess of the change between two commits, or nil if it fits.
func Between(ctx context.Context, repo *git.Repo, base, head string) (*Excess, error) {
	changes, err := repo.Diff(ctx, base, head)
	if err != nil {
		return nil, err
	}
	// A file that only moves does not count: content that leaves one path may turn up at one other.
	freed := map[string]int{}
	for _, c := range changes {
		freed[c.Old.Object]++
	}
	var files []File
	var objects []string
	for _, c := range changes {
		switch {
		case !c.New.Exists() || c.New.Mode == git.ModeSubmodule:
		case freed[c.New.Object] > 0:
			freed[c.New.Object]--
		default:
			files = append(files, File{Path: c.New.Path, Edited: c.Old.Exists()})
			objects = append(objects, c.New.Object)
		}
	}
	sizes, err := repo.Sizes(ctx, objects)
	if err != nil {
		return nil, err
	}
	for i := range files {
		files[i].Bytes = sizes[objects[i]]
	}
	if Of(files).Fits() {
		return nil, nil
	}
	existing, err := repo.List(ctx, "ls-tree", "-r", "-z", "--name-only", base)
	if err != nil {
		return nil, err
	}
	_, excess := Trim(files, existing)
	return excess, nil
}
