package rust

import (
	"fmt"
	"path"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/lang/toolchain"
)

// tables are the lists of dependencies in a manifest. An entry is a version or a table.
type tables struct {
	Normal map[string]any `toml:"dependencies"`
	Dev    map[string]any `toml:"dev-dependencies"`
	Build  map[string]any `toml:"build-dependencies"`
}

func dependencies(name string, content []byte) toolchain.Versions {
	versions := toolchain.Versions{}
	if path.Base(name) == "Cargo.lock" {
		for _, p := range toolchain.LockedPackages(content) {
			// The workspace's own crates have no source.
			if p.Source != nil {
				versions.Add(p.Name, p.Version)
			}
		}
		return versions
	}
	var manifest struct {
		tables
		Workspace tables `toml:"workspace"`
	}
	_ = toml.Unmarshal(content, &manifest) // cargo will say what is wrong with it
	for _, table := range []map[string]any{manifest.Normal, manifest.Dev, manifest.Build, manifest.Workspace.Normal} {
		for name, entry := range table {
			details, isTable := entry.(map[string]any)
			if !isTable {
				details = map[string]any{"version": entry}
			}
			for _, key := range []string{"version", "path", "git", "tag", "rev"} {
				if value, given := details[key]; given {
					versions.Add(name, fmt.Sprint(value))
				}
			}
		}
	}
	return versions
}
