package tree

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/git"
)

// A Source makes the trees of one repository, which share what has been
// derived from their files and history. It is safe for concurrent use.
type Source struct {
	repo    *git.Repo
	objects *git.Objects
	memo    memo

	mu   sync.Mutex
	logs []*changeLog // oldest first
}

// NewSource returns the source of a repository's trees. The caller closes it.
func NewSource(repo *git.Repo) *Source {
	repo = repo.Offline()
	return &Source{repo: repo, objects: repo.Objects()}
}

// Close ends the git process that reads files.
func (s *Source) Close() error { return s.objects.Close() }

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

// Working returns the working tree: what git tracks, as it is on disk, and the
// new files that git does not ignore. Files that a sparse checkout leaves out
// are read from the index.
func (s *Source) Working(ctx context.Context) (*Tree, error) {
	head, err := s.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	staged, err := s.repo.List(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	files := make(map[string]File, len(staged))
	for _, entry := range staged {
		meta, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(meta) // mode, object, stage
		files[name] = File{Path: name, Mode: fields[0], Object: fields[1]}
	}
	edited, err := s.repo.List(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(s.repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	unstaged := map[string]bool{}
	for _, entry := range edited {
		name, nested := strings.CutSuffix(entry, "/")
		info, err := root.Lstat(name)
		switch {
		case nested || files[name].Mode == git.ModeSubmodule:
			files[name] = File{Path: name, Mode: git.ModeSubmodule}
		case err == nil && info.Mode().IsRegular():
			files[name] = File{Path: name, Mode: git.ModeFile}
		case err == nil && info.Mode()&fs.ModeSymlink != 0:
			files[name] = File{Path: name, Mode: git.ModeSymlink}
		default:
			delete(files, name)
			unstaged[name] = true
		}
	}
	t := newTree(s, head, slices.Collect(maps.Values(files)))
	t.working, t.unstaged = true, unstaged
	return t, nil
}

// partial reports whether the repository is a partial clone.
func (s *Source) partial(ctx context.Context) bool {
	partial, err := remember(&s.memo, "partial", func() (bool, error) { return s.repo.Partial(ctx) })
	return err == nil && partial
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
