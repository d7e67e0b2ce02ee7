package git

import (
	"context"
	"strings"
)

// The modes of a tree's entries.
const (
	ModeAbsent     = "000000"
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeSymlink    = "120000"
	ModeSubmodule  = "160000"
)

// An Entry is what a tree holds at a path.
type Entry struct {
	Path, Mode, Object string
}

// Exists reports whether the tree holds anything there.
func (e Entry) Exists() bool { return e.Mode != ModeAbsent }

// Regular reports whether the entry is an ordinary file.
func (e Entry) Regular() bool { return e.Mode == ModeFile || e.Mode == ModeExecutable }

// A Change is one file's difference between two trees. The two paths differ
// only for a rename.
type Change struct {
	Old, New Entry
}

// Diff lists the files that differ between two commits or trees. A rename is a
// removal and an addition.
func (r *Repo) Diff(ctx context.Context, from, to string) ([]Change, error) {
	return r.diff(ctx, "--no-renames", from, to)
}

// Renames maps the old path of each file that moved between two commits or
// trees to its new one.
func (r *Repo) Renames(ctx context.Context, from, to string) (map[string]string, error) {
	changes, err := r.diff(ctx, "--find-renames", "--diff-filter=R", from, to)
	renames := map[string]string{}
	for _, c := range changes {
		renames[c.Old.Path] = c.New.Path
	}
	return renames, err
}

func (r *Repo) diff(ctx context.Context, args ...string) ([]Change, error) {
	fields, err := r.List(ctx, append([]string{"diff-tree", "-r", "-z", "--ignore-submodules=none"}, args...)...)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for len(fields) >= 2 {
		// ":oldmode newmode oldobject newobject status", then one path or two.
		meta := strings.Fields(fields[0][1:])
		paths := 1
		if meta[4][0] == 'R' {
			paths = 2
		}
		changes = append(changes, Change{Entry{fields[1], meta[0], meta[2]}, Entry{fields[paths], meta[1], meta[3]}})
		fields = fields[1+paths:]
	}
	return changes, nil
}

// Patch returns the unified diff between two commits. No program named by the
// repository's attributes or configuration takes part in making it. A file of more
// than 50 MiB, which a change may delete, counts as binary.
func (r *Repo) Patch(ctx context.Context, from, to string) (string, error) {
	out, err := r.WithConfig("core.quotePath=false", "core.bigFileThreshold=50m").Run(ctx,
		"diff-tree", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", from, to)
	return string(out), err
}
