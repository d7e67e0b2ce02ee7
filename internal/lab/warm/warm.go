// Package warm keeps the work of the setup commands in a checkout from one run to the next.
//
// A command is run again only if that could make a difference: when a file that it read has
// changed, or what it left has been tampered with. All else that a run left is cleared away.
package warm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/limit"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A Checkout is a workspace's checkout whose setup is kept.
type Checkout struct {
	*workspace.Checkout

	toolchains toolchain.Set
	recipe     workspace.Recipe
	files      *tree.Tree
	// change names the work that the commit belongs to, and is "" for the user's own commit.
	change string
	// given holds the commit's files and the overlay. folders are those that they lie in, and oldFolders those of the last run.
	given               map[string]git.Entry
	folders, oldFolders map[string]bool
	// incremental holds the build folders that are kept.
	incremental map[string]*toolchain.Incremental
	// last is the journal of the last run, and steps those of this one.
	last  journal
	steps []step
}

// Open takes up the named checkout for the tree of a commit. change is "" for the user's own commit, and
// otherwise the same for the runs that may share what they leave. The caller prepares it, and closes it.
func Open(
	ctx context.Context, workspaces *workspace.Manager, toolchains toolchain.Set,
	name string, files *tree.Tree, change string, recipe workspace.Recipe,
) (*Checkout, error) {
	c := &Checkout{
		toolchains: toolchains, recipe: recipe, files: files, change: change,
		given: map[string]git.Entry{}, incremental: map[string]*toolchain.Incremental{},
	}
	for _, file := range files.Files() {
		c.given[file.Path] = file
	}
	for name, file := range recipe.Overlay {
		content := fmt.Sprintf("%x %t", sha256.Sum256(file.Content), file.Executable)
		c.given[name] = git.Entry{Path: name, Mode: git.ModeFile, Object: content}
	}
	c.folders = foldersOf(c.given)
	for name := range c.given {
		if build := toolchains.IncrementalOf(name); build != nil {
			if folder := path.Join(path.Dir(name), build.Folder); !c.folders[folder] {
				c.incremental[folder] = build
			}
		}
	}

	var err error
	if c.Checkout, err = workspaces.Reopen(ctx, name, files.Commit, recipe); err != nil {
		return nil, err
	}
	c.last = readJournal(c.Private(journalFile))
	// Git writes only the files that changed, and attributes can change how it would write any other.
	isAttributes := func(name string) bool { return path.Base(name) == ".gitattributes" }
	if c.last.Given == nil || !slices.ContainsFunc(c.changed(), isAttributes) {
		return c, nil
	}
	if err := c.Remove(ctx); err != nil {
		return nil, err
	}
	c.last = journal{}
	c.Checkout, err = workspaces.Reopen(ctx, name, files.Commit, recipe)
	return c, err
}

func foldersOf(files map[string]git.Entry) map[string]bool {
	return limit.Folders(slices.Collect(maps.Keys(files)))
}

// Forget has [Checkout.Prepare] keep nothing of earlier runs.
func (c *Checkout) Forget() { c.last = journal{} }

// Prepare makes the checkout what a new one would be after the recipe's setup commands. If one of them
// fails, its outcome is returned. key stands for the tools and environment: work done under another is not kept.
func (c *Checkout) Prepare(ctx context.Context, key string) (failed *workspace.Outcome, err error) {
	file := c.Private(journalFile)
	if err := os.RemoveAll(file); err != nil {
		return nil, err
	}
	c.recall(key, file)
	reusable := c.reusable()
	if why := c.explainReinstall(len(reusable)); why != "" {
		workspace.Tell(ctx, why)
	}
	kept, err := c.trim(reusable, c.last.Key == key)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.separate(), c.Populate(ctx), c.CopyExtras()); err != nil {
		return nil, err
	}

	for i, command := range c.recipe.Setup {
		if i < len(kept) && !kept[i].Elsewhere {
			c.steps = append(c.steps, kept[i])
			continue
		}
		s, outcome, err := c.run(ctx, command)
		if err != nil {
			return nil, err
		}
		if !outcome.Succeeded() {
			failed = &outcome
			break
		}
		c.steps = append(c.steps, s)
	}
	now := journal{Key: key, Given: c.given, Steps: c.steps, Change: cmp.Or(c.change, c.last.Change), Mixed: c.change != ""}
	return failed, now.write(file)
}

// recall drops the last journal, unless it can be relied on under a key.
func (c *Checkout) recall(key, file string) {
	if c.last.Key != key || c.CanWrite(file) {
		c.last = journal{}
	}
	c.oldFolders = foldersOf(c.last.Given)
}

// WouldInstall reports whether [Checkout.Prepare] would run a command whose work could be kept, or has never run here.
func (c *Checkout) WouldInstall(key string) bool {
	c.recall(key, c.Private(journalFile))
	kept := len(c.reusable())
	if kept == len(c.recipe.Setup) {
		return false
	}
	return kept == len(c.last.Steps) || !c.last.Steps[kept].Spoilt && !c.last.Steps[kept].Elsewhere
}

// trim removes all but the given files and the work of some steps, and returns the steps whose work is still there.
func (c *Checkout) trim(steps []step, keepBuilds bool) ([]step, error) {
	found, err := c.listAll()
	if err != nil {
		return nil, err
	}
	expected := installed(steps)
	for name, want := range expected {
		_, isGiven := c.given[name]
		now, exists := found[name]
		if !exists || isGiven || !now.same(want) {
			steps, expected = nil, nil
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		_, isGiven := c.given[name]
		_, isExpected := expected[name]
		if build := c.incremental[name]; build != nil && keepBuilds && found[name].isDir() {
			err = errors.Join(err, trimBuild(filepath.Join(c.Path, name), build))
		} else if !isGiven && !isExpected && !c.folders[name] && name != ".git" {
			err = errors.Join(err, sandbox.RemoveAll(filepath.Join(c.Path, name)))
		}
	}
	return steps, err
}

// trimBuild removes from a build folder the files that its tool does not keep track of.
func trimBuild(dir string, build *toolchain.Incremental) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return sandbox.RemoveAll(name)
		case build.Tracked(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case build.Tracked(entry.Name()) || entry.IsDir():
			return nil
		}
		return os.Remove(name)
	})
}

func (c *Checkout) listAll() (listing, error) {
	return list(c.Path, func(dir string) bool { return c.incremental[dir] != nil })
}

// Dependencies returns a digest of what is installed, which is the same for two installations of the same versions.
func (c *Checkout) Dependencies() string {
	var sum [sha256.Size]byte
	for name, s := range installed(c.steps) {
		isDependency := c.toolchains.IsInstalled(name) || c.toolchains.IsLock(name)
		if isDependency && !c.toolchains.IsLitter(name) {
			for i, b := range sha256.Sum256(fmt.Appendf(nil, "%s %d", name, s.Size)) {
				sum[i] ^= b // so that the order does not matter
			}
		}
	}
	return fmt.Sprintf("%x", sum)
}

// Releases says which releases of a dependency are installed in the checkout. It is "" if none is.
func (c *Checkout) Releases(dependency string) string {
	found := map[string]bool{}
	for name := range installed(c.steps) {
		for _, t := range c.toolchains {
			if t.Release != nil {
				found[t.Release(c.Path, name, dependency)] = true
			}
		}
	}
	delete(found, "")
	return strings.Join(slices.Sorted(maps.Keys(found)), ", ")
}

// Close leaves the checkout warm.
func (c *Checkout) Close(ctx context.Context) error {
	now, err := c.Now()
	files := listing{}
	maps.Copy(files, now.files)
	maps.Copy(files, installed(c.steps))
	var size int64
	for _, store := range []string{c.OwnStore(), c.ChangeStore()} {
		kept, _ := list(store, func(string) bool { return false }) // what cannot be listed is not counted
		for name, s := range kept {
			files[filepath.Join(store, name)] = s
		}
	}
	for _, s := range files {
		const block = 4 << 10
		size += (s.Size/block + 1) * block
	}
	return errors.Join(err, c.Checkout.Close(ctx, size))
}
