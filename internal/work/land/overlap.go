package land

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// refuseOverlap returns an error if going from one commit to the other would
// touch anything of the user's that is not committed. That includes ignored
// files, which git itself would silently overwrite.
func (l *Lander) refuseOverlap(ctx context.Context, from, to string) error {
	changes, err := l.repo.Diff(ctx, from, to)
	if err != nil {
		return err
	}
	status, err := l.repo.List(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
	if err != nil {
		return err
	}
	edited := map[string]bool{}
	for _, entry := range status {
		edited[entry[len("XY "):]] = true
	}
	tracked := map[string]bool{}
	for _, change := range changes {
		tracked[change.Old.Path] = change.Old.Exists()
	}

	var overlaps []string
	for _, change := range changes {
		if name := change.New.Path; edited[name] {
			overlaps = append(overlaps, name)
		} else if !change.Old.Exists() {
			overlaps = append(overlaps, l.inTheWay(name, tracked)...)
		}
	}
	if len(overlaps) == 0 {
		return nil
	}
	slices.Sort(overlaps)
	return fault.Refused("overlap",
		"nothing landed, because it would overwrite your uncommitted work in %s. "+
			"Commit, stash or move that, then accept again",
		strings.Join(slices.Compact(overlaps), ", "))
}

// inTheWay lists the files that a new file would replace: at its path, below
// it, or where one of its folders has to be.
func (l *Lander) inTheWay(name string, tracked map[string]bool) (found []string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(l.repo.Root, dir)); err == nil && !info.IsDir() {
			if tracked[dir] {
				return nil
			}
			return []string{dir}
		}
	}
	// The walk ends at once in the usual case that nothing is there.
	_ = filepath.WalkDir(filepath.Join(l.repo.Root, name), func(full string, d fs.DirEntry, err error) error {
		if rel := strings.TrimPrefix(full, l.repo.Root+"/"); err == nil && !d.IsDir() && !tracked[rel] {
			found = append(found, rel)
		}
		return err
	})
	return found
}
