package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// IsProse reports whether a path is documentation, agent instructions included.
func IsProse(name string) bool {
	return hasProseName(name) && !IsFixture(name)
}

func hasProseName(name string) bool {
	base := strings.ToLower(path.Base(name))
	switch path.Ext(base) {
	case ".md", ".markdown", ".mdx", ".mdc", ".rst", ".adoc", ".asciidoc":
		return true
	case ".cursorrules", ".windsurfrules", ".clinerules":
		return true
	case "", ".txt":
		// Most such files are read by programs: requirements.txt, CMakeLists.txt.
		return slices.Contains([]string{"readme", "contributing", "changelog", "changes", "news", "notice", "authors"},
			strings.TrimSuffix(base, ".txt"))
	}
	return false
}

// IsMarkdown reports whether a path is written in Markdown or MDX.
func IsMarkdown(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx", ".mdc", ".cursorrules", ".windsurfrules", ".clinerules":
		return true
	}
	return false
}

// IsGuide reports whether a path is one of the documents, such as a README,
// that people and agents read in the repository itself rather than on a site.
func IsGuide(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(name)), ".")
	return stem == "readme" || stem == "contributing" || IsAgentGuide(name)
}

// IsAgentGuide reports whether a path holds instructions for coding agents.
func IsAgentGuide(name string) bool {
	switch path.Base(name) {
	case "AGENTS.md", "AGENT.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "SKILL.md", "copilot-instructions.md",
		".cursorrules", ".windsurfrules", ".clinerules":
		return true
	}
	return IsMarkdown(name) && inDir(name, ".claude", ".cursor", ".agents", ".windsurf", ".clinerules")
}

var dated = lazy.New(`(?i)(?:^|/)(?:(?:change-?logs?|release[-_ ]?notes?)(?:[-_./][^/]*)?` +
	`|(?:changes|history|news|releases)(?:[-_.]v?\d[^/]*)?(?:\.\w+)?)$` +
	`|(?:^|/)(?:blog|_?posts|news|\.changeset|change-?logs?|changelog\.d|release[-_]?notes|releases)/|(?:^|/)\d{4}-\d\d-\d\d`)

// IsDated reports whether a path is a changelog or a dated post: a record of
// its time, which is not expected to keep up with the repository.
func IsDated(name string) bool { return IsProse(name) && dated.MatchString(name) }

// IsFixture reports whether a path lies among the data that tests read.
func IsFixture(name string) bool {
	return inDir(name, "testdata", "test-data", "test_data", "fixture", "fixtures", "__fixtures__",
		"__snapshots__", "snapshots", "golden", "goldens")
}

// IsTest reports whether a path is, by the conventions of its language, a test
// or something that only tests use.
func IsTest(name string) bool {
	if IsFixture(name) || inDir(name, "test", "tests", "Tests", "__tests__", "__mocks__",
		"testutil", "testutils", "test-utils", "test_utils", "testhelpers") {
		return true
	}
	base := path.Base(name)
	ext := path.Ext(base)
	stem := strings.TrimSuffix(base, ext)
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(stem, s) })
	}
	switch ext {
	case ".golden", ".snap":
		return true
	case ".go":
		return ends("_test")
	case ".py":
		return strings.HasPrefix(stem, "test_") || ends("_test", "_tests") || stem == "conftest" || stem == "test" || stem == "tests"
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return ends(".test", ".spec", "-test", "_test") || stem == "test" || strings.HasPrefix(stem, "test-") || inDir(name, "spec")
	case ".rs":
		return stem == "tests" || stem == "test" || ends("_test", "_tests")
	case ".java", ".kt":
		return ends("Test", "Tests", "TestCase") && !strings.Contains("/"+name, "/src/main/")
	case ".bats", ".feature", ".t":
		return true
	}
	// Other languages mark their tests in one of these ways.
	return IsSource(name) && (ends("_test", "_tests", "_spec", "-test", ".test", "Test", "Tests", "Spec") ||
		strings.HasPrefix(stem, "test_") || stem == "test" || inDir(name, "spec"))
}

// IsSource reports whether a path has the extension of a programming language.
func IsSource(name string) bool {
	const extensions = " go py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte rs java kt scala groovy clj " +
		"c h cc cpp cxx hpp hh m mm cs fs swift dart zig nim rb php pl pm lua r R jl ex exs erl hs ml elm sh bash zsh ps1 "
	ext := strings.TrimPrefix(path.Ext(name), ".")
	return ext != "" && strings.Contains(extensions, " "+ext+" ")
}

func inDir(name string, dirs ...string) bool {
	for {
		dir, rest, ok := strings.Cut(name, "/")
		if !ok || slices.Contains(dirs, dir) {
			return ok
		}
		name = rest
	}
}
