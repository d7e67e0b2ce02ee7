package toolchain

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Versions maps the name of each dependency to its version, or to where it comes from.
type Versions map[string]string

// Add records a version. A name may have several.
func (v Versions) Add(name, version string) {
	v[name] = strings.TrimSpace(v[name] + " " + version)
}

// A LockedPackage is an entry of a lock file that is written in TOML.
type LockedPackage struct {
	Name    string `toml:"name"`
	Version string `toml:"version"`
	// Source is a string or a table, as the installer has it.
	Source any `toml:"source"`
}

// LockedPackages returns the [[package]] entries of a lock file. One that cannot be parsed has none.
func LockedPackages(content []byte) []LockedPackage {
	var lock struct {
		Packages []LockedPackage `toml:"package"`
	}
	_ = toml.Unmarshal(content, &lock)
	return lock.Packages
}
