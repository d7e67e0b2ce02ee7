package lab

import (
	"cmp"
	"context"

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
