package fleet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
)

// RemoteOf returns the remote by whose URL a repository is known on PostgreSQL.
func RemoteOf(ctx context.Context, repo *git.Repo) (*git.Remote, error) {
	remote, err := repo.Remote(ctx)
	if err == nil && remote == nil {
		return nil, fault.Input("remote",
			"%s has no remote named origin, and on PostgreSQL a repository is known by that remote's URL: "+
				"add one with `git remote add origin URL`, or unset %s", repo.Root, db.URLVariable)
	}
	return remote, err
}

// A Source is where a worker gets a repository from.
type Source struct {
	// Operator is the operator's own clone, if they named that. Its trust then counts for the worker.
	Operator *git.Repo

	url, key string
	env      []string
}

// Locate returns the source that an operator typed in the folder dir: a URL, or the path of a clone of theirs.
func Locate(ctx context.Context, typed, dir string, env []string) (Source, error) {
	address, key := git.Locate(typed, dir)
	theirs, err := git.Open(ctx, address, env)
	if err != nil || isBare(address) {
		return Source{url: address, key: key, env: env}, nil
	}
	remote, err := RemoteOf(ctx, theirs)
	if err != nil {
		return Source{}, err
	}
	return Source{Operator: theirs, url: remote.URL, key: remote.Key, env: env}, nil
}

// isBare tells a bare repository from the working tree that it may happen to lie in.
func isBare(dir string) bool {
	_, objectsErr := os.Stat(filepath.Join(dir, "objects"))
	_, headErr := os.Stat(filepath.Join(dir, "HEAD"))
	return objectsErr == nil && headErr == nil
}

// Clone returns the path of the worker's own clone under parent, which it makes if this machine has none yet.
func (s Source) Clone(ctx context.Context, parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	dir := filepath.Join(parent, fmt.Sprintf("%s-%.4x", path.Base(s.key), sha256.Sum256([]byte(s.key))))
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()

	if _, err := os.Stat(dir); err == nil {
		// The operator may have come with other credentials.
		repo, err := git.Open(ctx, dir, s.env)
		if err != nil {
			return "", err
		}
		_, err = repo.Run(ctx, "remote", "set-url", "--", "origin", s.url)
		return dir, err
	}
	partial := dir + ".partial"
	if err := errors.Join(os.RemoveAll(partial), git.Clone(ctx, s.url, partial, s.env)); err != nil {
		return "", fmt.Errorf("cloning %s: %w", s.key, err)
	}
	return dir, os.Rename(partial, dir)
}
