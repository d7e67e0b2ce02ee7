package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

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

// submoduleWork returns the submodules that have edited or new files. user is the clone that they were filled from.
func (v *inventory) submoduleWork(ctx context.Context, user *git.Repo) (found []Omission) {
	for _, entry := range v.tracked {
		if entry.Mode != git.ModeSubmodule || !v.isRealFolder(entry.Path) {
			continue
		}
		if files := v.changedInSubmodule(ctx, user, entry); len(files) > 0 {
			found = append(found, Omission{Path: entry.Path + "/", Reason: InSubmodule, files: files})
		}
	}
	return found
}

func (v *inventory) changedInSubmodule(ctx context.Context, user *git.Repo, entry git.Entry) (files []string) {
	if !exists(v.file(entry.Path + "/.git")) {
		return v.filesIn(entry.Path, func(string) bool { return false }) // it was never filled, so all of them are new
	}
	// The user's git directory stands in for the one in the checkout, which the agent can write.
	sub := user.At(v.file(entry.Path), filepath.Join(user.Root, entry.Path, ".git"))
	edited, added, err := changedSince(ctx, sub, entry.Object)
	if err != nil {
		return nil // the clone lacks the submodule, so there is nothing to compare with
	}
	for _, name := range edited {
		if name = path.Join(entry.Path, name); !v.isAsMade(name) {
			files = append(files, name)
		}
	}
	for _, name := range added {
		files = append(files, v.filesIn(path.Join(entry.Path, name), func(string) bool { return false })...)
	}
	return files
}

// changedSince lists the files that differ from a commit, and the new paths that are neither ignored nor a tool's output.
func changedSince(ctx context.Context, repo *git.Repo, commit string) (edited, added []string, err error) {
	dir, err := os.MkdirTemp("", "dojo-index-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	repo = repo.WithIndex(filepath.Join(dir, "index"))
	if _, err := repo.Run(ctx, "read-tree", commit); err != nil {
		return nil, nil, err
	}
	tracked, trackedErr := repo.List(ctx, "ls-files", "-z")
	edited, editedErr := repo.List(ctx, "ls-files", "-z", "--modified")
	added, addedErr := repo.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return edited, slices.DeleteFunc(added, newLayout(tracked).isOutput), errors.Join(trackedErr, editedErr, addedErr)
}
