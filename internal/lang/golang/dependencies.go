package golang

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/dojo/dojo/internal/lang/toolchain"
)

// dependencies reads go.mod. A module is known by its path without the major version, and a replacement stands for its version.
func dependencies(name string, content []byte) toolchain.Versions {
	versions := toolchain.Versions{}
	file, err := modfile.Parse(name, content, nil)
	if err != nil || path.Base(name) != "go.mod" {
		return versions
	}
	for _, required := range file.Require {
		version := required.Mod.Version
		for _, r := range file.Replace {
			if r.Old.Path == required.Mod.Path && (r.Old.Version == "" || r.Old.Version == required.Mod.Version) {
				version = strings.TrimSpace(r.New.Path + " " + r.New.Version)
			}
		}
		unversioned, _, _ := module.SplitPathVersion(required.Mod.Path)
		versions.Add(unversioned, version)
	}
	if file.Go != nil {
		versions.Add("go", file.Go.Version)
	}
	return versions
}
