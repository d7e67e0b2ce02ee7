// Package warm keeps the work of the setup commands in a checkout from one run to the next.
//
// A command is run again only if that could make a difference: when a file that it read has
// changed, or what it left has been tampered with. All else that a run left is cleared away.
package warm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// A Checkout is a workspace's checkout whose setup is kept.
type Checkout struct {
	*workspace.Checkout

	toolchains toolchain.Set
	recipe     workspace.Recipe
	files      *tree.Tree
	// given holds the commit's files and the overlay. folders are those that they lie in, and oldFolders those of the last run.
	given               map[string]git.Entry
	folders, oldFolders map[string]bool
	// incremental holds the build folders that are left alone.
	incremental map[string]bool
	steps       []step
}

// Open takes up the named checkout for the tree of a commit. The caller prepares it, and closes it.
func Open(
	ctx context.Context, workspaces *workspace.Manager, toolchains toolchain.Set, name string, files *tree.Tree, recipe workspace.Recipe,
) (*Checkout, error) {
	checkout, err := workspaces.Reopen(ctx, name, files.Commit, recipe)
	if err != nil {
		return nil, err
	}
	c := &Checkout{
		Checkout: checkout, toolchains: toolchains, recipe: recipe, files: files,
		given: map[string]git.Entry{}, incremental: map[string]bool{},
	}
	for _, file := range files.Files() {
		c.given[file.Path] = file
	}
	for name, file := range recipe.Overlay {
		c.given[name] = git.Entry{Path: name, Mode: git.ModeFile, Object: fmt.Sprintf("%x %t", sha256.Sum256(file.Content), file.Executable)}
	}
	c.folders = foldersOf(c.given)
	for name := range c.given {
		for _, t := range toolchains {
			folder, has := t.Incremental[path.Base(name)]
			if folder = path.Join(path.Dir(name), folder); has && !c.folders[folder] {
				c.incremental[folder] = true
			}
		}
	}
	return c, nil
}

func foldersOf(files map[string]git.Entry) map[string]bool {
	folders := map[string]bool{".": true}
	for name := range files {
		for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}

// Prepare makes the checkout what a new one would be after the recipe's setup commands. If one of them
// fails, its outcome is returned. key stands for the tools and environment: work done under another is not kept.
func (c *Checkout) Prepare(ctx context.Context, key string) (failed *workspace.Outcome, err error) {
	file := c.Private("journal")
	old := readJournal(file)
	if err := os.RemoveAll(file); err != nil {
		return nil, err
	}
	if old.Key != key || c.Confined() && c.CanWrite(file) {
		old = journal{}
	}
	c.oldFolders = foldersOf(old.Given)
	kept, err := c.trim(c.standing(old, c.recipe.Setup), old.Key == key)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(c.Populate(ctx), c.Furnish()); err != nil {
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
	return failed, journal{Key: key, Given: c.given, Steps: c.steps}.write(file)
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
		if now, ok := found[name]; !ok || isGiven || !now.same(want) {
			steps, expected = nil, nil
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		_, isGiven := c.given[name]
		_, isExpected := expected[name]
		isBuild := keepBuilds && c.incremental[name] && found[name].isDir()
		if !isGiven && !isExpected && !isBuild && !c.folders[name] && name != ".git" {
			err = errors.Join(err, workspace.RemoveAll(filepath.Join(c.Path, name)))
		}
	}
	return steps, err
}

func (c *Checkout) listAll() (listing, error) {
	return list(c.Path, func(dir string) bool { return c.incremental[dir] })
}

// Dependencies returns a digest of what is installed, which is the same for two installations of the same versions.
func (c *Checkout) Dependencies() string {
	var sum [sha256.Size]byte
	for name, s := range installed(c.steps) {
		if c.toolchains.IsManifest(name) || c.toolchains.IsInstalled(name) && !c.toolchains.IsLitter(name) {
			for i, b := range sha256.Sum256(fmt.Appendf(nil, "%s %d", name, s.Size)) {
				sum[i] ^= b
			}
		}
	}
	return fmt.Sprintf("%x", sum)
}

// Close leaves the checkout warm.
func (c *Checkout) Close(ctx context.Context) error {
	found, err := list(c.Path, c.toolchains.IsInstalled)
	maps.Copy(found, installed(c.steps))
	var size int64
	for _, s := range found {
		const block = 4 << 10
		size += (s.Size/block + 1) * block
	}
	return errors.Join(err, c.Checkout.Close(ctx, size))
}
