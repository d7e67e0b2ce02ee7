package git

import (
	"context"
	"strings"
)

// StagedRemovals lists the files of a commit that the index lacks.
func (r *Repo) StagedRemovals(ctx context.Context, commit string) ([]Change, error) {
	fields, err := r.List(ctx, "diff-index", "-z", "--cached", "--no-renames", "--diff-filter=D", commit, "--")
	var removals []Change
	for ; len(fields) >= 2; fields = fields[2:] {
		meta := strings.Fields(fields[0][1:]) // old mode, new mode, old object
		removals = append(removals, Change{Entry{fields[1], meta[0], meta[2]}, Entry{Path: fields[1], Mode: ModeAbsent}})
	}
	return removals, err
}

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
