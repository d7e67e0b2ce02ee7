package lab

import (
	"cmp"
	"context"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Alter returns a commit on top of another with some entries put in or taken
// out, for an experiment. No ref names it.
func (l *Lab) Alter(ctx context.Context, commit string, entries ...git.Entry) (string, error) {
	edited, err := l.repo.EditTree(ctx, commit, entries)
	if err != nil {
		return "", err
	}
	return l.repo.AsDojo().Commit(ctx, edited, commit, "Altered files, for an experiment")
}

// Replace is like [Lab.Alter], with other content for some files of a commit's tree.
func (l *Lab) Replace(ctx context.Context, t *tree.Tree, files map[string][]byte) (string, error) {
	var entries []git.Entry
	for name, content := range files {
		blob, err := l.repo.WriteBlob(ctx, content)
		if err != nil {
			return "", err
		}
		old, _ := t.Lookup(name)
		entries = append(entries, git.Entry{Path: name, Mode: cmp.Or(old.Mode, git.ModeFile), Object: blob})
	}
	return l.Alter(ctx, t.Commit, entries...)
}

// IsProduct reports whether a file is source code that dojo can read, and no test.
func IsProduct(name string) bool { return syntax.DialectOf(name) != "" && !tree.IsTest(name) }

// Without returns a commit on top of another, with what a past commit did to the product's files taken back. It is "" if that conflicts.
func (l *Lab) Without(ctx context.Context, commit, past string) (string, error) {
	changes, err := l.repo.Diff(ctx, past+"^", past)
	if err != nil {
		return "", err
	}
	var entries []git.Entry
	for _, change := range changes {
		if IsProduct(change.Old.Path) {
			entries = append(entries, change.Old)
		}
	}
	undoing, err := l.Alter(ctx, past, entries...)
	if err != nil {
		return "", err
	}
	undone, err := l.repo.AsDojo().Replay(ctx, undoing, commit)
	if git.IsConflict(err) || undone == commit {
		return "", nil
	}
	return undone, err
}

// CommitOf returns a commit with a tree's files, which for a working tree or an index has to be made.
func (l *Lab) CommitOf(ctx context.Context, t *tree.Tree) (string, error) {
	return tree.Once(t, "lab commit", func() (string, error) {
		head, err := l.trees.Commit(ctx, t.Commit)
		if err != nil {
			return "", err
		}
		var edits []git.Entry
		for _, f := range head.Files() {
			if !t.Has(f.Path) {
				edits = append(edits, git.Entry{Path: f.Path, Mode: git.ModeAbsent, Object: f.Object})
			}
		}
		for _, f := range t.Files() {
			old, _ := head.Lookup(f.Path)
			if f == old || f.Mode == git.ModeSubmodule {
				continue
			}
			content, err := t.Read(ctx, f.Path)
			if tree.Unreadable(err) {
				continue
			}
			if err != nil {
				return "", err
			}
			if f.Object, err = l.repo.WriteBlob(ctx, content); err != nil {
				return "", err
			}
			if f.Regular() && old.Mode == git.ModeExecutable {
				f.Mode = old.Mode
			}
			edits = append(edits, f)
		}
		if len(edits) == 0 {
			return t.Commit, nil
		}
		edited, err := l.repo.EditTree(ctx, t.Commit, edits)
		if err != nil {
			return "", err
		}
		return l.repo.AsDojo().Commit(ctx, edited, t.Commit, "Uncommitted files, for a check")
	})
}
