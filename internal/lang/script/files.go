package script

import (
	"context"

	"github.com/dojo/dojo/internal/repo/tree"
)

// Files are those of a tree, for a reader that looks into many and takes an absent one for empty.
type Files struct {
	*tree.Tree
	read func(name string) ([]byte, error)
	err  error
}

// NewFiles returns the files of a tree. The caller asks for [Files.Err] when it has read them.
func NewFiles(ctx context.Context, t *tree.Tree) *Files {
	return &Files{Tree: t, read: func(name string) ([]byte, error) { return t.ReadText(ctx, name) }}
}

// Text returns the text of a file, or "" if it is absent or is no text.
func (f *Files) Text(name string) string {
	content, err := f.read(name)
	if err != nil && !tree.Unreadable(err) {
		f.err = err
	}
	return string(content)
}

// Err returns an error that kept a file from being read.
func (f *Files) Err() error { return f.err }
