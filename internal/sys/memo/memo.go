// Package memo keeps values in files from one process to the next. It is for what can be worked out again,
// so a file that is missing or damaged counts as no value.
package memo

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// Load returns the value in a file, and whether it has one.
func Load[T any](file string) (value T, found bool) {
	content, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(content, &value) != nil {
		var none T
		return none, false
	}
	return value, true
}

// Store replaces a file in one step. Only the user can read it.
func Store[T any](file string, value T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), renameio.WriteFile(file, content, 0o600))
}

// KeepNewest removes all but some number of the files in a folder. One that stays behind only takes room.
func KeepNewest(dir string, most int) {
	entries, _ := os.ReadDir(dir)
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files[min(most, len(files)):] {
		_ = os.Remove(filepath.Join(dir, file.Name()))
	}
}
