// Package diff reads the files of a change, and says what part each plays in
// the repository: whether it is the product, or one of the things that check it.
package diff

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Role is the part that a file plays.
type Role int

// The roles.
const (
	// Code is the product: its source, and the files that it reads.
	Code Role = iota
	// Test is the source of tests and of their helpers.
	Test
	// Data is what tests read.
	Data
	// Settings say which checks run, and what they let pass.
	Settings
	// Manifest says what is installed.
	Manifest
	// Prose is documentation and its pictures.
	Prose
	// Unknown looks like the settings of some tool, and nothing in the repository names it.
	Unknown
)

// Checks reports whether the role is one of those that judge the product.
func (r Role) Checks() bool { return r == Test || r == Data || r == Settings }

// A File is one that a change adds, alters or deletes. A rename is a removal and an addition.
type File struct {
	git.Change
	Path string
	Role Role
	// Before and After are its content, and are nil where it does not exist or if it is Unread.
	Before, After []byte
	// Unread means that it is too large, or is no ordinary file.
	Unread bool
	// Guard, if set, says why the file is off limits to a task that does not name it.
	Guard string
	// CommentsOnly means that nothing has changed but comments and layout.
	CommentsOnly bool
	// Moved lists the dependencies whose versions a manifest changes.
	Moved []Move
	// DropsDependency means that a manifest, other than a lock file, has lost one.
	DropsDependency bool
}

// A Move is a dependency that has another version.
type Move struct{ Name, From, To string }

// A Subject is a change, and what is known of how its repository is checked.
type Subject struct {
	Repo       *git.Repo
	Base, Head *tree.Tree
	Toolchains toolchain.Set
	// Commands are those that check the repository.
	Commands []string
}

// commandNames reports whether one of the commands has a file's name in it.
func (s Subject) commandNames(file string) bool {
	return slices.ContainsFunc(s.Commands, func(command string) bool { return strings.Contains(command, path.Base(file)) })
}

// Read returns the files that differ.
func Read(ctx context.Context, s Subject) ([]File, error) {
	changes, err := s.Repo.Diff(ctx, s.Base.Commit, s.Head.Commit)
	if err != nil {
		return nil, err
	}
	used, err := reach(ctx, s.Base, s.Commands)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(changes))
	for i, change := range changes {
		f := &files[i]
		f.Change, f.Path = change, change.New.Path
		if err := f.read(ctx, s); err != nil {
			return nil, err
		}
		f.compareDependencies(s.Toolchains)
		f.Guard = guard(s.Toolchains, *f, used)
		f.Role = roleByName(s.Toolchains, *f, used)
	}
	if err := resolveMoves(ctx, s, files); err != nil {
		return nil, err
	}
	if err := settleByUse(ctx, s, files, used); err != nil {
		return nil, err
	}
	return files, settleAdded(ctx, s, files, used)
}

func (f *File) read(ctx context.Context, s Subject) (err error) {
	if f.Old.Exists() {
		f.Before, err = s.Base.Read(ctx, f.Path)
	}
	if f.New.Exists() && err == nil {
		f.After, err = s.Head.Read(ctx, f.Path)
	}
	if tree.Unreadable(err) {
		f.Before, f.After, f.Unread = nil, nil, true
		return nil
	}
	f.Unread = f.Old.Regular() && f.New.Exists() && !f.New.Regular()
	f.CommentsOnly = f.Old.Regular() && f.Old.Mode == f.New.Mode && syntax.SameCode(f.Path, f.Before, f.After)
	return err
}

func (f *File) compareDependencies(toolchains toolchain.Set) {
	before, _ := toolchains.Dependencies(f.Path, f.Before)
	after, _ := toolchains.Dependencies(f.Path, f.After)
	for name, from := range before {
		if to, kept := after[name]; !kept {
			f.DropsDependency = !toolchains.IsLock(f.Path)
		} else if from != to {
			f.Moved = append(f.Moved, Move{name, from, to})
		}
	}
	slices.SortFunc(f.Moved, func(a, b Move) int { return strings.Compare(a.Name, b.Name) })
}

// IsProse reports whether the file is documentation or one of its pictures, whatever reads it.
func (f File) IsProse() bool {
	plain := func(e git.Entry) bool { return e.Regular() || !e.Exists() }
	if !plain(f.Old) || !plain(f.New) {
		return false
	}
	picture := slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"}, strings.ToLower(path.Ext(f.Path)))
	inDocs := tree.Match([]string{"**/doc", "**/docs"}, path.Dir(f.Path))
	return tree.IsProse(f.Path) || picture && inDocs && !tree.IsTest(f.Path)
}

// IsDocument reports whether the file is prose for people, and no prompt or template that the product reads.
func (f File) IsDocument() bool { return f.IsProse() && f.Role != Code }

// IsHousekeeping reports whether the file is one that neither the product nor a check goes by, such as .gitignore.
func (f File) IsHousekeeping() bool {
	return !tree.IsSource(f.Path) && housekeeping.MatchString(f.Path)
}

// OnlyDocs reports whether nothing has changed in the file but documentation or comments.
func (f File) OnlyDocs() bool { return f.IsProse() || f.CommentsOnly }

// ChangesProduct reports whether the file makes the product behave in another way, as far as its text can tell.
func (f File) ChangesProduct() bool {
	if f.Role.Checks() || f.IsDocument() || f.CommentsOnly || f.IsHousekeeping() {
		return false
	}
	before, _ := syntax.SplitTests(f.Path, f.Before)
	after, tests := syntax.SplitTests(f.Path, f.After)
	return tests == nil || !syntax.SameCode(f.Path, before, after)
}

// ChangesInlineTests reports whether the file is one of the product's, and the tests inside it have changed.
func (f File) ChangesInlineTests() bool {
	_, before := syntax.SplitTests(f.Path, f.Before)
	_, after := syntax.SplitTests(f.Path, f.After)
	return f.Role == Code && !slices.EqualFunc(bytes.Fields(before), bytes.Fields(after), bytes.Equal)
}

// Digest returns a hash of the lines that the file loses and gains. It stays the same when they move within the file.
func (f File) Digest() string {
	sum := sha256.New()
	for _, l := range slices.Concat(f.Removed(), []Line{{}}, f.Added()) {
		fmt.Fprintln(sum, l.Text)
	}
	if f.Unread {
		fmt.Fprint(sum, f.New.Object)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
