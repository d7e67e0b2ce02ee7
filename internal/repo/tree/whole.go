package tree

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/dojo/dojo/internal/repo/git"
)

// errNotKept stops a result from being stored.
var errNotKept = errors.New("the tree changed")

// Conclude is [Derive] for a result that may rest on anything that the tree shows, and on nothing
// else. An earlier process's result is used only if the files, the commit and the remote are all
// as they were. A source with no cache always computes it.
func Conclude[T any](ctx context.Context, t *Tree, name string, compute func() (T, error)) (T, error) {
	if t.source.cache == nil {
		return compute()
	}
	digest, err := Once(t, "digest", func() (string, error) { return t.digest(ctx) })
	if err != nil || digest == "" {
		return compute() // which meets the error again, if it matters
	}
	value, err := keep(t.source, name, digest, func() (T, error) {
		value, err := compute()
		if err == nil && t.editedSinceRead(ctx) {
			err = errNotKept
		}
		return value, err
	})
	if errors.Is(err, errNotKept) {
		return value, nil
	}
	return value, err
}

// digest identifies all that a tree shows. It is "" if too many files would have to be read for that.
func (t *Tree) digest(ctx context.Context) (string, error) {
	const mostEdited = 200
	remote, err := t.Remote(ctx)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	fmt.Fprintln(sum, t.Commit, t.source.repo.Shallow, t.source.fetched(), remote, t.index != nil, t.onDisk)
	edited := 0
	for _, f := range t.files {
		id := f.Object
		if id == "" && f.Mode != git.ModeSubmodule {
			edited++
			if edited > mostEdited {
				return "", nil
			}
			if id, err = t.blobID(ctx, f.Path); Unreadable(err) {
				id = err.Error()
			} else if err != nil {
				return "", err
			}
		}
		_, _ = io.WriteString(sum, f.Mode+" "+id+" "+f.Path+"\x00") // a hash takes all that it is given
	}
	// The index shows which removals are staged.
	for _, f := range t.indexed {
		if !t.Has(f.Path) {
			fmt.Fprintf(sum, "indexed %q\n", f.Path)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// editedSinceRead reports whether a file on disk no longer has the content that it had for the digest.
func (t *Tree) editedSinceRead(ctx context.Context) bool {
	for _, f := range t.files {
		if f.Object != "" || f.Mode == git.ModeSubmodule {
			continue
		}
		first, _ := t.blobID(ctx, f.Path)
		if content, _ := t.Read(ctx, f.Path); git.BlobID(content, t.Commit) != first {
			return true
		}
	}
	return false
}
