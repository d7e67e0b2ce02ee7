package hooks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// madeNote matches the line of call.sh that records what installing created, since nothing else is dojo's to delete.
var madeNote = lazy.New(`(?m)^# Folders that dojo made for this hook: (\d+)$`)

// foldersMade reads a hook's note of how many folders, from its own upwards, were made for it.
func foldersMade(script []byte) (n int) {
	if m := madeNote.FindSubmatch(script); m != nil {
		n, _ = strconv.Atoi(string(m[1])) // too large a number stands for the largest
	}
	return n
}

// missing counts the folders, from the hooks' own upwards, that do not exist.
func (f Folder) missing() (n int) {
	for dir := f.Path; ; dir, n = filepath.Dir(dir), n+1 {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			return n
		}
	}
}

// removeEmpty removes up to n folders, from the hooks' own upwards, as far as they are empty.
func (f Folder) removeEmpty(n int) {
	for dir := f.Path; n > 0 && syscall.Rmdir(dir) == nil; n-- {
		dir = filepath.Dir(dir)
	}
}
