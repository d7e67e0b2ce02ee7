package java

import (
	"maps"
	"strings"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// dependencies returns all that one manifest names. It gives a version only where that file alone shows that the build uses it.
func dependencies(name string, content []byte) toolchain.Versions {
	return resolve(map[string]string{name: string(content)})[name]
}

// resolve reads a project's manifests together. Nothing is installed in a checkout that could confirm what they say,
// so a version is "" unless it is certain.
func resolve(manifests map[string]string) map[string]toolchain.Versions {
	resolved := resolveGradle(manifests)
	maps.Copy(resolved, resolveMaven(manifests))
	return resolved
}

// fixedVersion matches one release, and not a range, a wildcard or a property that has no value.
var fixedVersion = lazy.New(`^\w([\w.+-]*\w)?$`)

// mention records a version of an artifact. One that is mentioned with two versions has no certain one.
func mention(versions toolchain.Versions, artifact, version string) {
	floats := version == "RELEASE" || strings.HasPrefix(strings.ToLower(version), "latest")
	if known, repeated := versions[artifact]; floats || !fixedVersion.MatchString(version) || repeated && known != version {
		version = ""
	}
	versions[artifact] = version
}

var reference = lazy.New(`\$\{[^{}]*\}|\$\w[\w.]*`)

// unknown stands for a value that the manifests do not give.
const unknown = "?"

// expand replaces the references in a text with their values, which may hold references too.
func expand(text string, value func(name string) string) string {
	// The limits end values that refer to themselves.
	const deepest, longest = 8, 1 << 20
	for range deepest {
		room := longest
		text = reference.ReplaceAllStringFunc(text, func(match string) string {
			found := value(strings.Trim(match, "${}"))
			if room -= len(found); found == "" || room < 0 {
				return unknown
			}
			return found
		})
	}
	return strings.TrimSpace(text)
}
