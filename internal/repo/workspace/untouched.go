package workspace

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
)

// These hold git's status of a review checkout, and the fingerprint of its files, as it was handed over.
func statusFile(checkout string) string { return filepath.Join(checkout+privateSuffix, "lent") }
func fingerprintFile(checkout string) string {
	return filepath.Join(checkout+privateSuffix, "fingerprint")
}

func (m *Manager) reviewRepo(path string) *git.Repo {
	return m.repo.At(path, m.adminDir(filepath.Base(path)))
}

// recordReview notes the state of a review checkout, for [Manager.isUntouched].
func (m *Manager) recordReview(ctx context.Context, path string) error {
	status, statusErr := reviewStatus(ctx, m.reviewRepo(path))
	files, filesErr := fingerprint(ctx, m.reviewRepo(path))
	if err := errors.Join(statusErr, filesErr); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(statusFile(path), status, 0o600), os.WriteFile(fingerprintFile(path), files, 0o600))
}

// isUntouched reports whether a review checkout is known to be as it was handed over.
func (m *Manager) isUntouched(ctx context.Context, path string) bool {
	repo := m.reviewRepo(path)
	then, thenErr := os.ReadFile(statusFile(path))
	now, nowErr := reviewStatus(ctx, repo)
	if errors.Join(thenErr, nowErr) != nil || !bytes.Equal(then, now) {
		return false
	}
	then, thenErr = os.ReadFile(fingerprintFile(path))
	if errors.Is(thenErr, fs.ErrNotExist) {
		// An earlier release took no fingerprint, so any file that the commit lacks may be the person's.
		others, err := repo.List(ctx, "ls-files", "-z", "--modified", "--others", "--directory")
		return err == nil && len(others) == 0
	}
	now, nowErr = fingerprint(ctx, repo)
	return errors.Join(thenErr, nowErr) == nil && bytes.Equal(then, now)
}

func reviewStatus(ctx context.Context, repo *git.Repo) ([]byte, error) {
	return repo.Run(ctx, "status", "--porcelain=v2", "--branch", "--untracked-files=all")
}

// fingerprint stands for every file in a checkout, ignored or not. Tracked files count by their content, so
// that an edit which is taken back is none. The rest, which may be a whole installation, count by size and time.
func fingerprint(ctx context.Context, repo *git.Repo) ([]byte, error) {
	names, err := repo.List(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	tracked := map[string]bool{}
	for _, name := range names {
		tracked[filepath.Join(repo.Root, name)] = true
	}
	sum := sha256.New()
	err = filepath.WalkDir(repo.Root, func(file string, d fs.DirEntry, err error) error {
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		if d == nil || file != repo.Root && isToolState(file) {
			return skip(d)
		}
		info, err := d.Info()
		switch {
		case err != nil || d.IsDir():
		case tracked[file]:
			fmt.Fprintf(sum, "%q %s\n", file, digest(file))
		default:
			fmt.Fprintf(sum, "%q %v %d %d\n", file, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
		return err
	})
	return sum.Sum(nil), err
}

// isToolState recognises what looking at a checkout and running its tests rewrite, and no person edits.
func isToolState(file string) bool {
	switch name := filepath.Base(file); {
	case name == ".git" || name == "__pycache__" || name == ".DS_Store":
		return true
	case strings.HasPrefix(name, "."):
		return exists(filepath.Join(file, "CACHEDIR.TAG")) && !exists(filepath.Join(file, "pyvenv.cfg"))
	}
	return false
}

// skip makes a walk pass over an entry.
func skip(d fs.DirEntry) error {
	if d != nil && d.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
