package tree

import "context"

// RenamesSince maps the old path of each file that has moved since a commit's
// tree to its path in t, which is a working tree or an index. Git does not
// compare untracked files, so one of those counts only if it is unchanged.
func (t *Tree) RenamesSince(ctx context.Context, base *Tree) (map[string]string, error) {
	renames, err := t.index.RenamesSince(ctx, base.Commit, t.onDisk)
	if err != nil && !t.source.partial(ctx) {
		return nil, err
	}
	gone := map[string][]string{}
	for _, f := range base.files {
		if !t.Has(f.Path) && renames[f.Path] == "" {
			gone[f.Object] = append(gone[f.Object], f.Path)
		}
	}
	for _, f := range t.files {
		if len(gone) == 0 || base.Has(f.Path) {
			continue
		}
		id, err := t.blobID(ctx, f.Path)
		if err != nil && !Unreadable(err) {
			return nil, err
		}
		if twins := gone[id]; len(twins) > 0 {
			renames[twins[0]], gone[id] = f.Path, twins[1:]
		}
	}
	return renames, nil
}
