package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/limit"
)

// nestedWork returns the new repositories in the working tree that have files. Their own git
// directories are no part of the work: settings there could make the person's git run a program.
func (v *inventory) nestedWork(committed layout) (found []Omission) {
	for _, dir := range v.nested {
		if committed.inOutput(dir) {
			continue
		}
		if files := v.filesIn(dir, func(string) bool { return false }); len(files) > 0 {
			found = append(found, Omission{Path: dir, Reason: Nested, files: files})
		}
	}
	return found
}

// filesIn lists the files at or under a path, except caches and those that are unwanted. A folder is
// passed to unwanted with a final slash. It stops once it has more files than a change may have.
func (v *inventory) filesIn(start string, unwanted func(name string) bool) (files []string) {
	// What cannot be listed cannot be kept either.
	_ = filepath.WalkDir(v.file(start), func(file string, d fs.DirEntry, err error) error {
		name, _ := filepath.Rel(v.repo.Root, file) // it lies under the root
		switch {
		case err != nil || d.Name() == ".git" || v.passesOver(name):
			return skip(d)
		case d.IsDir() && unwanted(name+"/"):
			return fs.SkipDir
		case d.Type().IsRegular() && !unwanted(name):
			files = append(files, name)
		}
		if len(files) > limit.MaxFiles {
			return fs.SkipAll
		}
		return nil
	})
	return files
}

// submoduleWork returns the submodules whose own files were edited. user is the clone that they were filled from.
func (v *inventory) submoduleWork(ctx context.Context, user *git.Repo) (found []Omission) {
	for _, entry := range v.tracked {
		if entry.Mode != git.ModeSubmodule || !v.isRealFolder(entry.Path) || !exists(v.file(entry.Path+"/.git")) {
			continue
		}
		// The user's git directory stands in for the one in the checkout, which the agent can write.
		sub := user.At(v.file(entry.Path), filepath.Join(user.Root, entry.Path, ".git"))
		edited, err := editedSince(ctx, sub, entry.Object)
		if err != nil || len(edited) == 0 {
			continue // on an error the clone lacks the submodule, and so did the checkout
		}
		for i, name := range edited {
			edited[i] = path.Join(entry.Path, name)
		}
		found = append(found, Omission{Path: entry.Path + "/", Reason: InSubmodule, files: edited})
	}
	return found
}

func editedSince(ctx context.Context, repo *git.Repo, commit string) ([]string, error) {
	dir, err := os.MkdirTemp("", "dojo-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	repo = repo.WithIndex(filepath.Join(dir, "index"))
	if _, err := repo.Run(ctx, "read-tree", commit); err != nil {
		return nil, err
	}
	return repo.List(ctx, "ls-files", "-z", "--modified")
}
