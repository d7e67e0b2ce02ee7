package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/limit"
)

// An inventory says how a working tree differs from an index. Taking one stores nothing.
type inventory struct {
	// repo reads the index, which is at the path index.
	repo  *git.Repo
	index string
	// omit and made name what was copied in and what the setup wrote: see [Checkout.NoteMade].
	omit []string
	made map[string]string

	// tracked holds the entries of the index.
	tracked []git.Entry
	// gone and present are the paths to take out of the index, and to put in.
	gone, present []string
	// nested are the new folders that are repositories of their own.
	nested []string
	// excess describes what was cut from present to fit the limits, and is nil if nothing was.
	excess *limit.Excess

	// These cache the answers of passesOver and isRealFolder, by folder.
	passedOver, real map[string]bool
}

func takeInventory(ctx context.Context, repo *git.Repo, index string, omit []string, made map[string]string) (*inventory, error) {
	v := &inventory{
		repo: repo.WithIndex(index), index: index, omit: omit, made: made,
		passedOver: map[string]bool{".": false}, real: map[string]bool{".": true},
	}
	var err error
	if v.tracked, err = indexEntries(ctx, v.repo); err != nil {
		return nil, err
	}
	edited, err := v.repo.List(ctx, "ls-files", "-z", "--modified")
	if err != nil {
		return nil, err
	}
	added, err := v.repo.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}

	var files []limit.File
	for _, name := range edited {
		if v.isAsMade(name) {
			continue
		}
		if size, ok := v.size(name); ok {
			files = append(files, limit.File{Path: name, Bytes: size, Edited: true})
		} else {
			v.gone = append(v.gone, name)
		}
	}
	for _, name := range added {
		if v.passesOver(path.Clean(name)) {
			continue
		}
		if strings.HasSuffix(name, "/") {
			v.nested = append(v.nested, name)
		} else if size, ok := v.size(name); ok {
			files = append(files, limit.File{Path: name, Bytes: size})
		}
	}
	return v, v.addWithinLimits(ctx, files)
}

func indexEntries(ctx context.Context, repo *git.Repo) ([]git.Entry, error) {
	lines, err := repo.List(ctx, "ls-files", "-z", "--stage")
	entries := make([]git.Entry, len(lines))
	for i, line := range lines {
		meta, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(meta)
		entries[i] = git.Entry{Path: name, Mode: fields[0], Object: fields[1]}
	}
	return entries, err
}

// addWithinLimits lists as present as many of some files as the limits allow.
func (v *inventory) addWithinLimits(ctx context.Context, files []limit.File) error {
	if !limit.Of(files).Fits() {
		moved, err := v.moved(ctx, files)
		if err != nil {
			return err
		}
		for _, f := range files {
			if moved[f.Path] {
				v.present = append(v.present, f.Path)
			}
		}
		files = slices.DeleteFunc(files, func(f limit.File) bool { return moved[f.Path] })
		files, v.excess = limit.Trim(files, v.trackedPaths())
	}
	for _, f := range files {
		v.present = append(v.present, f.Path)
	}
	// Git adds to an index fastest in order.
	slices.Sort(v.present)
	return nil
}

func (v *inventory) trackedPaths() []string {
	names := make([]string, len(v.tracked))
	for i, entry := range v.tracked {
		names[i] = entry.Path
	}
	return names
}

func (v *inventory) file(name string) string { return filepath.Join(v.repo.Root, name) }

// size returns a file's size. ok is false if it is absent, or can be reached only through a symlink.
func (v *inventory) size(name string) (size int64, ok bool) {
	if !v.isRealFolder(path.Dir(name)) {
		return 0, false
	}
	info, err := os.Lstat(v.file(name))
	if err != nil {
		return 0, false
	}
	return info.Size(), true
}

func (v *inventory) isRealFolder(dir string) bool {
	if _, known := v.real[dir]; !known {
		info, err := os.Lstat(v.file(dir))
		v.real[dir] = err == nil && info.IsDir() && v.isRealFolder(path.Dir(dir))
	}
	return v.real[dir]
}

// isAsMade reports whether a file has the content that the setup gave it.
func (v *inventory) isAsMade(name string) bool {
	before, prepared := v.made[name]
	return prepared && before == digest(v.file(name))
}

// passesOver reports whether a new path is, or lies in, something that was copied or set up, or a cache.
func (v *inventory) passesOver(name string) bool {
	dir := path.Dir(name)
	if _, known := v.passedOver[dir]; !known {
		v.passedOver[dir] = v.passesOver(dir)
	}
	_, prepared := v.made[name]
	omitted := slices.ContainsFunc(v.omit, func(o string) bool { return path.Clean(o) == name })
	return v.passedOver[dir] || prepared || omitted || isCache(v.file(name))
}

// isCache recognises what running tests leaves behind in a repository that does not ignore it.
func isCache(file string) bool {
	if slices.Contains([]string{"__pycache__", "node_modules", ".DS_Store", ".coverage"}, filepath.Base(file)) {
		return true
	}
	return exists(filepath.Join(file, "CACHEDIR.TAG")) || exists(filepath.Join(file, "pyvenv.cfg"))
}
