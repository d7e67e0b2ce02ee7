package config

import (
	"path/filepath"

	"github.com/adrg/xdg"
)

// Dirs are the directories of the user's own dojo files.
type Dirs struct {
	Config, Data, State string
}

// FindDirs returns the XDG directories, or home for all three if it is not empty.
func FindDirs(home string) (Dirs, error) {
	if home != "" {
		abs, err := filepath.Abs(home)
		return Dirs{abs, abs, abs}, err
	}
	return Dirs{
		Config: filepath.Join(xdg.ConfigHome, "dojo"),
		Data:   filepath.Join(xdg.DataHome, "dojo"),
		State:  filepath.Join(xdg.StateHome, "dojo"),
	}, nil
}

// UserFile is the path of the user's settings.
func (d Dirs) UserFile() string { return filepath.Join(d.Config, "config.toml") }
