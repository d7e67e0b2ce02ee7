package javascript

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/diagnostic"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func linters() []toolchain.Linter { return []toolchain.Linter{eslint(), biome(), tsc()} }

// argumentsOf returns what a call gives to a program, which a launcher may start.
func argumentsOf(call script.Call, program string) ([]string, bool) {
	tool := unwrap(call)
	return tool.Words[1:], tool.Program() == program
}

func runsLinter(call script.Call) bool {
	return slices.Contains([]string{"eslint", "biome", "tsc"}, unwrap(call).Program())
}

// declaredCalls returns what CI and the package's scripts for checks and tests run in a folder.
func declaredCalls(s *toolchain.Survey, dir string) []script.Call {
	p := newProject(s, dir)
	calls := s.Declared(dir)
	for _, name := range append(p.checks(), "check", "test") {
		calls = append(calls, p.calls(p.run(name))...)
	}
	return slices.DeleteFunc(calls, func(call script.Call) bool { return call.Dir != dir })
}

// launchers returns the ways to start a package's program in a folder: as it is
// installed there or above, through Yarn, which may keep it elsewhere, and from the PATH.
func launchers(s *toolchain.Survey, dir, program string) (ways [][]string) {
	for above := dir; ; above = path.Dir(above) {
		if s.Has(above, "package.json") {
			up, _ := filepath.Rel(dir, above) // both start from the root
			ways = append(ways, []string{path.Join(up, "node_modules/.bin", program)})
		}
		if s.Has(above, ".yarnrc.yml") {
			ways = append(ways, []string{"yarn", "exec", program})
		}
		if above == "." {
			return append(ways, []string{program})
		}
	}
}

func eslint() toolchain.Linter {
	return toolchain.Linter{
		Name: "eslint", Type: "LINT", Find: findESLint, Arguments: eslintArguments, Bypass: "eslint",
		// This is "stylish", the only format of lines that ESLint has without a plugin.
		Layout: &diagnostic.Layout{
			Problems: []string{"%l:%c %+error %+%m", "%l:%c %+warning %+%m"},
			Headed:   true,
			Code:     lazy.New(`\s{2,}([\w@/.-]+)$`),
			Total:    lazy.New(`^✖ (\d+) problems? `),
		},
		Exits:    []int{0, 1},
		Unparsed: func(p diagnostic.Problem) bool { return strings.HasPrefix(p.Message, "Parsing error") },
		Settings: []string{"**/.eslintrc*", "**/eslint.config.*", "**/eslint-suppressions.json"},
	}
}

func eslintArguments(call script.Call) ([]string, bool) {
	args, runs := argumentsOf(call, "eslint")
	args = toolchain.WithoutFlags(args, "--fix", "--cache", "--color", "--no-color",
		"-f=", "--format=", "-o=", "--output-file=", "--max-warnings=", "--cache-location=", "--cache-strategy=", "--fix-type=")
	return toolchain.OrElse(args, "."), runs
}

func findESLint(s *toolchain.Survey) (lints []toolchain.Lint) {
	names := []string{".eslintrc"}
	for _, extension := range []string{"js", "cjs", "mjs", "ts", "cts", "mts", "json", "yml", "yaml"} {
		names = append(names, "eslint.config."+extension, ".eslintrc."+extension)
	}
	dirs := s.Folders(names...)
	for _, dir := range s.Folders("package.json") {
		if strings.Contains(s.Text(dir, "package.json"), `"eslintConfig"`) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range toolchain.Outermost(dirs) {
		args, _ := toolchain.DeclaredArguments(declaredCalls(s, dir), eslintArguments)
		args = toolchain.OrElse(args, ".")
		flags := s.OnlyFlags(dir, args, "-c", "--config", "--ignore-path", "--ignore-pattern", "--rulesdir", "--resolve-plugins-relative-to")
		lint := toolchain.Lint{Dir: dir}
		for _, launcher := range launchers(s, dir, "eslint") {
			lint.Ways = append(lint.Ways, toolchain.Way{
				Command: slices.Concat(launcher, []string{"--format", "stylish"}, args),
				Fix:     slices.Concat(launcher, []string{"--fix"}, flags, []string{toolchain.Paths}),
			})
		}
		lints = append(lints, lint)
	}
	return lints
}

func biome() toolchain.Linter {
	return toolchain.Linter{
		Name: "biome", Type: "LINT", Find: findBiome, Arguments: biomeArguments, Bypass: "biome",
		// These are its annotations for GitHub, for the versions that have no SARIF.
		Layout: &diagnostic.Layout{
			Problems: []string{"::%*[a-z] title=%s,file=%f,line=%l,endLine=%e,col=%c,endColumn=%k::%m"},
		},
		Exits:    []int{0, 1},
		Unparsed: func(p diagnostic.Problem) bool { return p.Code == "parse" },
		Settings: []string{"**/{.,}biome.json*"},
	}
}

// biomeArguments begin with "lint", or with "check", which also looks at layout and imports.
func biomeArguments(call script.Call) ([]string, bool) {
	args, runs := argumentsOf(call, "biome")
	if !runs || len(args) == 0 || !slices.Contains([]string{"lint", "check", "ci"}, args[0]) {
		return nil, false
	}
	rest := toolchain.WithoutFlags(args[1:], "--write", "--fix", "--unsafe", "--apply", "--apply-unsafe", "--error-on-warnings",
		"--verbose", "--reporter=", "--max-diagnostics=", "--diagnostic-level=", "--colors=")
	return slices.Concat([]string{strings.Replace(args[0], "ci", "check", 1)}, toolchain.OrElse(rest, ".")), true
}

func findBiome(s *toolchain.Survey) (lints []toolchain.Lint) {
	for _, dir := range toolchain.Outermost(s.Folders("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc")) {
		args, _ := toolchain.DeclaredArguments(declaredCalls(s, dir), biomeArguments)
		args = toolchain.OrElse(args, "lint", ".")
		flags := s.OnlyFlags(dir, args[1:], "--config-path")
		lint := toolchain.Lint{Dir: dir}
		for _, launcher := range launchers(s, dir, "biome") {
			for _, reporter := range []string{"sarif", "github"} {
				output := []string{"--reporter=" + reporter, "--max-diagnostics=none", "--diagnostic-level=warn"}
				lint.Ways = append(lint.Ways, toolchain.Way{
					Command: slices.Concat(launcher, args, output), SARIF: reporter == "sarif",
					Fix: slices.Concat(launcher, args[:1], []string{"--write"}, flags, []string{toolchain.Paths}),
				})
			}
		}
		lints = append(lints, lint)
	}
	return lints
}
