package golang

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func linters() []toolchain.Linter {
	// A repair may change a function that other files call.
	sources := []string{"**/*.go"}
	return []toolchain.Linter{{
		Name: "golangci-lint", Type: "LINT", Find: findGolangci, Arguments: golangciArguments, Bypass: "golangci-lint",
		// Its cache would replay findings under the paths of whichever checkout was linted first.
		Variables: []string{`GOLANGCI_LINT_CACHE="$TMPDIR/golangci-lint"`},
		Exits:     []int{0, 1}, Stopped: lazy.New(`^typecheck: `),
		Scope: sources, Settings: []string{"**/.golangci.*"},
	}, {
		Name: "staticcheck", Type: "LINT", Find: findStaticcheck, Arguments: staticcheckArguments, Bypass: "staticcheck",
		Exits: []int{0, 1}, Stopped: lazy.New(`^(compile|config): `),
		Scope: sources, Settings: []string{"**/staticcheck.conf"},
	}}
}

// argumentsOf returns what a call gives to a program, which `go tool` may start.
func argumentsOf(call script.Call, program string) ([]string, bool) {
	if call.Program() == "go" && len(call.Words) > 2 && call.Words[1] == "tool" {
		call = call.From(2)
	}
	return call.Words[1:], call.Program() == program
}

// launchers returns the ways to start a program for a module: as a tool that it pins, and from the PATH.
func launchers(s *toolchain.Survey, module, program string) [][]string {
	if strings.Contains(s.Text(module, "go.mod"), "/cmd/"+program) {
		return [][]string{{"go", "tool", program}, {program}}
	}
	return [][]string{{program}}
}

// configured reports whether a module, or a folder above it, holds one of some files.
func configured(s *toolchain.Survey, module string, names ...string) bool {
	return slices.ContainsFunc(s.Folders(names...), func(dir string) bool { return toolchain.Within(module, dir) })
}

func golangciArguments(call script.Call) ([]string, bool) {
	args, runs := argumentsOf(call, "golangci-lint")
	if !runs || len(args) == 0 || args[0] != "run" {
		return nil, false
	}
	args = toolchain.WithoutFlags(args[1:], "--fix", "-v", "--verbose", "--allow-parallel-runners", "--show-stats", "--uniq-by-line",
		"--timeout=", "--color=", "--path-mode=", "--max-issues-per-linter=", "--max-same-issues=", "--issues-exit-code=",
		"--out-format=", "--output.sarif.path=", "--output.text.path=")
	return slices.DeleteFunc(args, func(arg string) bool { return arg == "./..." }), true
}

func findGolangci(s *toolchain.Survey) (lints []toolchain.Lint) {
	// Left to itself, it reports only a sample of what it finds.
	whole := []string{
		"run", "--fix=false", "--allow-parallel-runners", "--show-stats=false", "--issues-exit-code=1",
		"--max-issues-per-linter=0", "--max-same-issues=0", "--uniq-by-line=false",
	}
	outputs := [][]string{
		{"--path-mode=abs", "--output.sarif.path=stdout", "--output.text.path=stderr"},
		{"--out-format=sarif"}, // before version 2
	}
	for _, module := range s.Folders("go.mod") {
		args, declared := toolchain.DeclaredArguments(s.Declared(module), golangciArguments)
		if !declared && !configured(s, module, ".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json") {
			continue
		}
		lint := toolchain.Lint{Dir: module}
		for _, launcher := range launchers(s, module, "golangci-lint") {
			for _, output := range outputs {
				lint.Ways = append(lint.Ways, toolchain.Way{Command: slices.Concat(launcher, whole, output, args), SARIF: true})
			}
		}
		lints = append(lints, lint)
	}
	return lints
}

func staticcheckArguments(call script.Call) ([]string, bool) {
	args, runs := argumentsOf(call, "staticcheck")
	return toolchain.WithoutFlags(args, "-f="), runs
}

func findStaticcheck(s *toolchain.Survey) (lints []toolchain.Lint) {
	for _, module := range s.Folders("go.mod") {
		args, declared := toolchain.DeclaredArguments(s.Declared(module), staticcheckArguments)
		ways := launchers(s, module, "staticcheck")
		pinned := len(ways) > 1
		if !declared && !pinned && !configured(s, module, "staticcheck.conf") {
			continue
		}
		lint := toolchain.Lint{Dir: module}
		for _, launcher := range ways {
			command := slices.Concat(launcher, []string{"-f", "sarif"}, toolchain.OrElse(args, "./..."))
			lint.Ways = append(lint.Ways, toolchain.Way{Command: command, SARIF: true})
		}
		lints = append(lints, lint)
	}
	return lints
}
