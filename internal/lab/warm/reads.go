package warm

import (
	"bytes"
	"errors"
	"os"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// What a command read is known from times of access. With its usual settings, a system
// updates that time only if it is older than the last write, so it is first set far back.
const longAgo = 1

// resetAccessTime makes a file count as unread.
func resetAccessTime(root *os.Root, name string) error {
	return root.Chtimes(name, time.Unix(longAgo, 0), time.Time{})
}

func wasRead(name string) bool {
	var stat unix.Stat_t
	return unix.Lstat(name, &stat) != nil || stat.Atim.Sec != longAgo
}

// SeesReads reports whether the file system of a folder records when files are read.
// Where it does not, every setup command is taken to have read every file.
func SeesReads(dir string) bool {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return false
	}
	defer root.Close()
	file, err := os.CreateTemp(dir, "read")
	if err != nil {
		return false
	}
	defer os.RemoveAll(file.Name())
	_, err = file.WriteString("text")
	err = errors.Join(err, file.Close(), resetAccessTime(root, filepath.Base(file.Name())))
	if err != nil || wasRead(file.Name()) {
		return false
	}
	_, err = os.ReadFile(file.Name())
	return err == nil && wasRead(file.Name())
}

// watch calls run, and returns which of some files and folders it read.
func (c *Checkout) watch(names []string, run func() error) (read map[string]bool, err error) {
	root, err := os.OpenRoot(c.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	sees := SeesReads(c.Private(""))
	for _, name := range names {
		_ = resetAccessTime(root, name) // one that keeps its time counts as read
	}
	if err := run(); err != nil {
		return nil, err
	}
	read = map[string]bool{}
	for _, name := range names {
		if !sees || wasRead(filepath.Join(c.Path, name)) {
			read[name] = true
		}
	}
	return read, nil
}

// addCopied counts a given file as read if a step wrote one with the same content. A hard link
// or a reflink is made without reading. A dependency may hold an older release of the project itself,
// so a copy among those counts only if the step looked into the file's folder.
func (c *Checkout) addCopied(s step, before listing) {
	bySize := map[int64][]string{}
	for name := range c.given {
		if size := before[name].Size; size > 0 && !s.Read[name] {
			bySize[size] = append(bySize[size], name)
		}
	}
	for made, stamp := range s.Written {
		for _, name := range bySize[stamp.Size] {
			suspect := s.Read[path.Dir(name)] || !c.toolchains.IsInstalled(made)
			if suspect && !s.Read[name] && stamp.isRegular() && c.sameContent(name, made) {
				s.Read[name] = true
			}
		}
	}
}

func (c *Checkout) sameContent(a, b string) bool {
	first, firstErr := os.ReadFile(filepath.Join(c.Path, a))
	second, secondErr := os.ReadFile(filepath.Join(c.Path, b))
	return errors.Join(firstErr, secondErr) == nil && bytes.Equal(first, second)
}
