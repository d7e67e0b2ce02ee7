package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/dojo/dojo/internal/repo/git"
)

// A Source makes the trees of one repository, which share what has been
// derived from their files and history. It is safe for concurrent use.
type Source struct {
	repo    *git.Repo
	objects *git.Objects
	memo    memo
	texts   texts

	cache  *cache
	saving sync.Mutex
	savers []func(c *cache, current func() map[string]bool) error

	logging sync.Mutex
	lastLog *changeLog // nil until one is read from git
}

// NewSource returns the source of a repository's trees. The caller closes it.
func NewSource(repo *git.Repo) *Source {
	repo = repo.Offline()
	return &Source{repo: repo, objects: repo.Objects()}
}

// Close ends the git process that reads files.
func (s *Source) Close() error { return s.objects.Close() }

// Prefetch loads what most checks go on to ask for. It gives a core something to do while git lists a tree.
func (s *Source) Prefetch(ctx context.Context) {
	_, _ = s.remote(ctx) // whoever needs it asks again
}

// Commit returns the tree of a commit, given by its full id.
func (s *Source) Commit(ctx context.Context, id string) (*Tree, error) {
	entries, err := s.repo.List(ctx, "ls-tree", "-r", "-z", "--full-tree", id)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(entries))
	for i, entry := range entries {
		meta, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(meta) // mode, type, object
		files[i] = File{Path: name, Mode: fields[0], Object: fields[2]}
	}
	return newTree(s, id, files), nil
}

// Head returns the tree of the commit at HEAD.
func (s *Source) Head(ctx context.Context) (*Tree, error) {
	head, err := s.repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	return s.Commit(ctx, head)
}

// Staged returns what the next commit would hold, going by the given index
// file or, with "", the repository's own.
func (s *Source) Staged(ctx context.Context, indexFile string) (*Tree, error) {
	index := s.repo
	if indexFile != "" {
		index = index.WithEnv("GIT_INDEX_FILE=" + indexFile)
	}
	// What `git add --intent-to-add` names is in the index, and not in the commit.
	head, files, intended, err := survey(ctx, index, "diff-files", "-z", "--name-only", "--diff-filter=A")
	if err != nil {
		return nil, err
	}
	t := newTree(s, head, without(files, intended))
	t.index, t.indexed = index, files
	return t, nil
}

// Working returns the working tree: what git tracks, as it is on disk, and the
// new files that git does not ignore. Files that a sparse checkout leaves out
// are read from the index.
func (s *Source) Working(ctx context.Context) (*Tree, error) {
	head, files, edited, err := survey(ctx, s.repo, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(s.repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var fresh []File
	for _, entry := range edited {
		name, nested := strings.CutSuffix(entry, "/")
		i, tracked := slices.BinarySearchFunc(files, name, func(f File, name string) int { return strings.Compare(f.Path, name) })
		info, err := root.Lstat(name)
		switch {
		case nested || tracked && files[i].Mode == git.ModeSubmodule:
			fresh = append(fresh, File{Path: name, Mode: git.ModeSubmodule})
		case err == nil && info.Mode().IsRegular():
			fresh = append(fresh, File{Path: name, Mode: git.ModeFile})
		case err == nil && info.Mode()&fs.ModeSymlink != 0:
			fresh = append(fresh, File{Path: name, Mode: git.ModeSymlink})
		}
	}
	t := newTree(s, head, append(without(files, edited), fresh...))
	t.index, t.indexed, t.onDisk = s.repo, files, true
	return t, nil
}

// survey asks git at once for HEAD, the index's entries in order of path, and a list of paths.
func survey(ctx context.Context, repo *git.Repo, list ...string) (head string, files []File, listed []string, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		listed, err = repo.List(ctx, list...)
		return err
	})
	group.Go(func() error {
		entries, err := repo.List(ctx, "ls-files", "-z", "--stage")
		files = make([]File, len(entries))
		for i, entry := range entries {
			meta, name, _ := strings.Cut(entry, "\t")
			mode, meta, _ := strings.Cut(meta, " ")
			object, _, _ := strings.Cut(meta, " ")
			files[i] = File{Path: name, Mode: mode, Object: object}
		}
		return err
	})
	group.Go(func() (err error) {
		head, err = repo.Resolve(ctx, "HEAD")
		return err
	})
	err = group.Wait()
	return head, files, listed, err
}

func without(files []File, names []string) []File {
	drop := make(map[string]bool, len(names))
	for _, name := range names {
		drop[strings.TrimSuffix(name, "/")] = true
	}
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool { return drop[f.Path] })
}

// partial reports whether the repository is a partial clone.
func (s *Source) partial(ctx context.Context) bool {
	partial, err := remember(&s.memo, "partial", func() (bool, error) { return s.repo.Partial(ctx) })
	return err == nil && partial
}

// fetched changes whenever a fetch adds a pack, after which a partial clone knows more of its past.
func (s *Source) fetched() string {
	stamp, _ := remember(&s.memo, "fetched", func() (string, error) {
		info, err := os.Stat(filepath.Join(s.repo.Common, "objects", "pack"))
		if err != nil {
			return "", err
		}
		return " " + strconv.FormatInt(info.ModTime().UnixNano(), 10), nil
	})
	return stamp
}

// read returns a blob. Git exits when asked for one that a partial clone lacks
// and may not fetch, so there a failure means that the blob is missing.
func (s *Source) read(ctx context.Context, id string) ([]byte, error) {
	content, err := s.objects.Read(ctx, id, MaxFileSize)
	if err != nil && !errors.Is(err, git.ErrTooLarge) && ctx.Err() == nil && s.partial(ctx) {
		return nil, git.ErrMissing
	}
	return content, err
}
