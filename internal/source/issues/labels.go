package issues

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Labels is the file in which a clone lists, one to a line, the labels whose issues its watcher takes.
type Labels string

// CheckLabel refuses what cannot be the name of a label.
func CheckLabel(label string) error {
	if strings.TrimSpace(label) == "" || strings.ContainsAny(label, ",\r\n") {
		return fault.Input("usage", "%q is not the name of one label: give --label once for each", label)
	}
	return nil
}

// List returns the labels.
func (file Labels) List() ([]string, error) {
	content, err := os.ReadFile(string(file))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' }), err
}

// Set adds a label to the list, or takes it off.
func (file Labels) Set(label string, listed bool) error {
	labels, err := file.List()
	if err != nil {
		return err
	}
	labels = slices.DeleteFunc(labels, func(other string) bool { return strings.EqualFold(other, label) })
	if listed {
		labels = append(labels, label)
	}
	if err := os.MkdirAll(filepath.Dir(string(file)), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(string(file), []byte(strings.Join(labels, "\n")+"\n"), 0o600)
}
