package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// ExpandWritable returns the settings with each path in work.writable made absolute, given the user's home folder.
func (c Config) ExpandWritable(home string) (Config, error) {
	c.Work.Writable = slices.Clone(c.Work.Writable)
	for i, path := range c.Work.Writable {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			c.Work.Writable[i] = filepath.Join(home, rest)
		} else if !filepath.IsAbs(path) {
			return Config{}, fault.Input("config", "in your own config.toml, work.writable: %q must start with / or ~/", path)
		}
	}
	return c, nil
}
