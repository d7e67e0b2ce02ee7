package git

import "context"

// RenamesSince maps the old path of each tracked file that has moved since a
// commit to its path in the index. With onDisk, edits that are not staged count too.
func (r *Repo) RenamesSince(ctx context.Context, commit string, onDisk bool) (map[string]string, error) {
	args := []string{"diff-index", "-z", "--name-status", "--find-renames", "--diff-filter=R"}
	if !onDisk {
		args = append(args, "--cached")
	}
	fields, err := r.List(ctx, append(args, commit, "--")...)
	renames := map[string]string{}
	for ; len(fields) >= 3; fields = fields[3:] {
		renames[fields[1]] = fields[2]
	}
	return renames, err
}
