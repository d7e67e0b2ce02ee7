package trigger

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
)

// A reflog follows HEAD, to tell the user's commits from those that dojo lands.
type reflog struct {
	repo *git.Repo
	head string
	file fs.FileInfo
}

// moves are what has happened to HEAD between two looks.
type moves struct {
	committed bool
	// touched are the paths in the user's commits, and landed those in dojo's.
	touched, landed []string
}

func (r *reflog) look(ctx context.Context) (m moves, err error) {
	// Where the log is a file, an idle watcher starts no process.
	file, _ := os.Stat(filepath.Join(r.repo.Dir, "logs", "HEAD"))
	if file != nil && r.file != nil && file.Size() == r.file.Size() && file.ModTime().Equal(r.file.ModTime()) {
		return m, nil
	}
	head, err := r.repo.Resolve(ctx, "HEAD")
	if err != nil || head == "" {
		return m, err
	}
	entries, err := r.repo.List(ctx, "log", "-z", "--walk-reflogs", "--max-count=50", "--format=%H %gs", "HEAD", "--")
	if err != nil {
		return m, err
	}
	// Git writes the log before it moves the branch. If the two differ, the next look tries again.
	if len(entries) > 0 && !strings.HasPrefix(entries[0], head) {
		return m, nil
	}
	for i, entry := range entries {
		commit, action, _ := strings.Cut(entry, " ")
		if commit == r.head {
			break
		}
		var paths []string
		switch {
		case strings.HasPrefix(action, "commit"):
			paths, err = r.repo.Touched(ctx, commit)
			m.committed = true
			m.touched = union(m.touched, paths)
		case action == "dojo accept" && i+1 < len(entries):
			before, _, _ := strings.Cut(entries[i+1], " ")
			paths, err = r.repo.List(ctx, "diff-tree", "-r", "-z", "--name-only", before, commit, "--")
			m.landed = union(m.landed, paths)
		}
		if err != nil {
			return moves{}, err
		}
	}
	r.head, r.file = head, file
	return m, nil
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
