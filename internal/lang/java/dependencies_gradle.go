package java

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// stringOrComment matches strings too, since one may hold what looks like a comment.
	stringOrComment = lazy.New(`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|(?s:/\*.*?\*/)`)
	property        = lazy.New(`(?m)^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(\S+)`)
	assignment      = lazy.New(`(\w+)(?:["']\]|:\s*String)?\s*(?:[=:]|\sby\s+extra\()\s*["']([^"'\n]*)["']`)
	namedParts      = lazy.New(`group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)["'],` +
		`\s*version\s*[:=]\s*(["'][^"']*["']|[\w.]+)`)
	accessor    = lazy.New(`\b\w+(?:\.\w+)+`)
	coordinates = lazy.New(`["'][\w.-]+:([\w.-]+):([^"':@\s]*?)(?:!!)?(?:[:@][\w.@-]+)?["']`)
	// declaration matches the use of a configuration that code is compiled or run with, and its arguments.
	declaration = lazy.New(`(?i)\b\w*(?:implementation|api|compile|runtime|only|processor|kapt|ksp)\b"?` +
		`(?:\s*\(\s*|[ \t]+)(?:,\s*|[^\n{;=])*`)
	// constraints are versions for artifacts that the build need not have.
	constraints = lazy.New(`\bconstraints\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}`)
)

func resolveGradle(manifests map[string]string) map[string]toolchain.Versions {
	resolved, scripts := map[string]toolchain.Versions{}, map[string]string{}
	variables, libraries := map[string]string{}, map[string]string{}
	define := func(assignments [][]string) {
		for _, match := range assignments {
			name, value := lastPart(match[1]), match[2]
			if known, repeated := variables[name]; repeated && known != value {
				value = unknown
			}
			variables[name] = value
		}
	}
	for name, text := range manifests {
		switch {
		case path.Base(name) == "gradle.properties":
			define(property.FindAllStringSubmatch(text, -1))
		case strings.HasSuffix(name, ".versions.toml"):
			entries := readCatalogue(strings.TrimSuffix(path.Base(name), ".versions.toml"), text)
			maps.Copy(libraries, entries)
			resolved[name] = toolchain.Versions{}
			for _, entry := range entries {
				for artifact := range mentioned(entry) {
					resolved[name][artifact] = ""
				}
			}
		case strings.HasSuffix(strings.TrimSuffix(name, ".kts"), ".gradle"):
			scripts[name] = withoutComments(text)
			define(assignment.FindAllStringSubmatch(scripts[name], -1))
		}
	}
	for name, text := range scripts {
		text = accessor.ReplaceAllStringFunc(text, func(word string) string { return cmp.Or(libraries[word], word) })
		text = namedParts.ReplaceAllStringFunc(text, joinParts)
		resolved[name] = scriptVersions(expand(text, func(name string) string { return variables[lastPart(name)] }))
	}
	return resolved
}

// lastPart returns the name of a variable without its owner, such as rootProject.ext.
func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func withoutComments(script string) string {
	return stringOrComment.ReplaceAllStringFunc(script, func(match string) string {
		if match[0] == '/' {
			return " "
		}
		return match
	})
}

// joinParts writes a group, a name and a version as one string.
func joinParts(parts string) string {
	match := namedParts.FindStringSubmatch(parts)
	version := strings.Trim(match[3], `"'`)
	if version == match[3] {
		version = "$" + version
	}
	return `"` + match[1] + ":" + match[2] + ":" + version + `"`
}

func mentioned(text string) toolchain.Versions {
	versions := toolchain.Versions{}
	for _, match := range coordinates.FindAllStringSubmatch(text, -1) {
		mention(versions, match[1], match[2])
	}
	return versions
}

// scriptVersions gives a version to the artifacts that a script declares, if it has no other version for them anywhere.
func scriptVersions(script string) toolchain.Versions {
	declared := mentioned(strings.Join(declaration.FindAllString(constraints.ReplaceAllString(script, ""), -1), "\n"))
	versions := mentioned(script)
	for artifact := range versions {
		if declared[artifact] == "" {
			versions[artifact] = ""
		}
	}
	return versions
}

// readCatalogue returns the quoted coordinates that each of a catalogue's libraries and bundles stands for, by its name in a script.
func readCatalogue(catalogue, text string) map[string]string {
	var file struct {
		// Each entry is a string or a table.
		Versions, Libraries map[string]any
		Bundles             map[string][]string
	}
	_ = toml.Unmarshal([]byte(text), &file) // Gradle will say what is wrong with it
	dotted := strings.NewReplacer("-", ".", "_", ".").Replace
	entries := map[string]string{}
	for alias, library := range file.Libraries {
		module := cmp.Or(textAt(library, "module"), textAt(library, "group")+":"+textAt(library, "name"))
		version := cmp.Or(textAt(library, "version"), textAt(file.Versions[textAt(library, "version", "ref")]))
		entries[catalogue+"."+dotted(alias)] = `"` + cmp.Or(textAt(library), module+":"+version) + `"`
	}
	for bundle, aliases := range file.Bundles {
		for _, alias := range aliases {
			entries[catalogue+".bundles."+dotted(bundle)] += entries[catalogue+"."+dotted(alias)] + " "
		}
	}
	return entries
}

// textAt returns the string that some keys lead to in a TOML value, or "".
func textAt(value any, keys ...string) string {
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	text, _ := value.(string)
	return text
}
