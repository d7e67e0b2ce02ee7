package javascript

import (
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	yarnEntry = lazy.New(`(?m)^"?(@?[^@\s"]+)@.*:\r?\n\s+version:? "?([^"\s]+)`)
	// nameAtVersion matches a key of pnpm's lock file, and a value of Bun's.
	nameAtVersion = lazy.New(`(?m)(?:^  '?/?|\[")(@?[^@\s'":]+)@([^\s'"(]*[^\s'"(:])`)
)

func dependencies(name string, content []byte) toolchain.Versions {
	versions := toolchain.Versions{}
	switch path.Base(name) {
	case "package.json":
		readRanges(content, versions)
	case "package-lock.json", "npm-shrinkwrap.json":
		readNPMLock(content, versions)
	case "yarn.lock":
		for _, match := range yarnEntry.FindAllStringSubmatch(string(content), -1) {
			versions.Add(match[1], match[2])
		}
	case "pnpm-lock.yaml", "bun.lock":
		packages, _, _ := strings.Cut(string(content), "\nsnapshots:")
		for _, match := range nameAtVersion.FindAllStringSubmatch(packages, -1) {
			versions.Add(match[1], match[2])
		}
	}
	return versions
}

func readRanges(content []byte, versions toolchain.Versions) {
	var manifest struct {
		Dependencies, DevDependencies, OptionalDependencies map[string]string
	}
	_ = json.Unmarshal(content, &manifest) // the installer will say what is wrong with it
	for _, section := range []map[string]string{manifest.Dependencies, manifest.DevDependencies, manifest.OptionalDependencies} {
		maps.Copy(versions, section)
	}
}

func readNPMLock(content []byte, versions toolchain.Versions) {
	type entry struct {
		Version, Resolved string
		Link              bool
	}
	var lock struct{ Packages, Dependencies map[string]entry }
	_ = json.Unmarshal(content, &lock) // as for the manifest
	if lock.Packages == nil {
		for name, e := range lock.Dependencies {
			versions.Add(name, e.Version)
		}
	}
	const folder = "node_modules/"
	for _, place := range slices.Sorted(maps.Keys(lock.Packages)) {
		e := lock.Packages[place]
		if e.Link {
			e.Version = lock.Packages[e.Resolved].Version + " " + e.Resolved
		}
		if i := strings.LastIndex(place, folder); i >= 0 {
			versions.Add(place[i+len(folder):], e.Version)
		}
	}
}

// release gives the version of an installed package or, if it is linked, where it lies.
func release(root, name, dependency string) string {
	if !strings.HasSuffix("/"+name, "/node_modules/"+dependency) {
		return ""
	}
	folder := filepath.Join(root, name)
	if target, err := os.Readlink(folder); err == nil {
		return path.Base(strings.TrimSuffix(target, "/node_modules/"+dependency))
	}
	var manifest struct{ Version string }
	content, _ := os.ReadFile(filepath.Join(folder, "package.json")) // without one, it has no version
	_ = json.Unmarshal(content, &manifest)
	return manifest.Version
}
