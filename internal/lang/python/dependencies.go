package python

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// requirement matches a name with the versions that are asked of it, or with where it comes from.
	requirement = lazy.New(`(?m)(?:^\s*|["'])([A-Za-z][\w.-]*)(?:\[[^]]*\])?\s*((?:[=~!]=|[<>]=?)\s*\d[^"'#;\\\r\n]*|@\s*[^"'\s]+)`)
	// wheel matches a requirement that is the path of a package.
	wheel = lazy.New(`(?m)^[^#\s]*?([A-Za-z][\w.]*)-(\d[\w.]*)(?:-\S+\.whl|\.tar\.gz)`)
)

func dependencies(name string, content []byte) toolchain.Versions {
	versions := toolchain.Versions{}
	add := func(name, version string) {
		versions.Add(normalised(name), strings.ReplaceAll(version, " ", ""))
	}
	if path.Ext(name) == ".lock" {
		for _, p := range toolchain.LockedPackages(content) {
			if source, _ := p.Source.(map[string]any); source["editable"] == nil && source["virtual"] == nil {
				add(p.Name, p.Version)
			}
		}
		return versions
	}
	text := string(content)
	for _, match := range slices.Concat(requirement.FindAllStringSubmatch(text, -1), wheel.FindAllStringSubmatch(text, -1)) {
		add(match[1], match[2])
	}
	var file struct {
		Tool struct {
			Poetry struct{ Dependencies map[string]any }
		}
	}
	_ = toml.Unmarshal(content, &file) // most of these files are not TOML
	for name, version := range file.Tool.Poetry.Dependencies {
		add(name, fmt.Sprint(version))
	}
	return versions
}

func normalised(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

// release reads the name of the folder that holds a distribution's metadata.
func release(_, name, dependency string) string {
	stem, isMetadata := strings.CutSuffix(path.Base(path.Dir(name)), ".dist-info")
	distribution, version, _ := strings.Cut(stem, "-")
	if !isMetadata || path.Base(name) != "METADATA" || normalised(distribution) != dependency {
		return ""
	}
	return version
}
