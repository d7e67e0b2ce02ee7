package python

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/diagnostic"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func linters() []toolchain.Linter {
	ruffLinter := toolchain.Linter{
		Name: "ruff", Type: "LINT", Find: ruff().find, Arguments: ruffArguments, Bypass: "ruff",
		Exits: []int{0, 1},
		Unparsed: func(p diagnostic.Problem) bool {
			return p.Code == "invalid-syntax" || strings.HasPrefix(p.Message, "SyntaxError")
		},
		Settings: []string{"**/{.,}ruff.toml"},
	}

	mypyLinter := typeChecker(mypy())
	mypyLinter.Settings = []string{"**/{.,}mypy.ini"}
	mypyLinter.Layout = &diagnostic.Layout{
		Remarks:  []string{"%f:%l:%c:%e:%k: note: %m"},
		Problems: []string{"%f:%l:%c:%e:%k: error: %m", "%f:%l:%c: error: %m", "%f:%l: error: %m", "%f: error: %m"},
		Code:     lazy.New(`\s\[([\w=-]+)\]$`),
		Total:    lazy.New(`^Found (\d+) errors? in `),
	}

	pyrightLinter := typeChecker(pyright())
	pyrightLinter.Settings = []string{"**/pyrightconfig.json"}
	pyrightLinter.Layout = &diagnostic.Layout{
		Remarks:   []string{"%f:%l:%c - information: %m"},
		Problems:  []string{"%f:%l:%c - error: %m", "%f:%l:%c - warning: %m", "%f: error: %m", "%f: warning: %m"},
		Continued: true,
		Code:      lazy.New(`\s\((report\w+)\)$`),
		Total:     lazy.New(`^(\d+) errors?, (\d+) warnings?, \d+ (?:info|note)`),
	}
	// Only its parser and its binder report what no rule can turn off.
	pyrightLinter.Unparsed = func(p diagnostic.Problem) bool { return p.Code == "" }
	return []toolchain.Linter{ruffLinter, mypyLinter, pyrightLinter}
}

// typeChecker returns what mypy and pyright have in common. mypy exits with 2 if a file keeps it from checking the rest.
func typeChecker(t tool) toolchain.Linter {
	return toolchain.Linter{
		Name: t.name, Type: "TYPE_ERROR", Find: t.find, Arguments: t.arguments, Bypass: t.name,
		Exits: []int{0, 1},
		Scope: []string{"**/*.{py,pyi}"},
		StandIns: func(name string) []string {
			stem := strings.TrimSuffix(name, ".py")
			return []string{stem + ".pyi", stem + "/__init__.py", stem + "/__init__.pyi"}
		},
		Evasion: lazy.New(`\bcast\(\s*["']?(\w+\.)?Any\b|\bnot\s+(\w+\.)?TYPE_CHECKING\b`),
	}
}

// A tool is how one linter is configured and called.
type tool struct {
	name string
	// files configure it by being there, and sections by being in the file that is their key.
	files    []string
	sections map[string]string
	// arguments is [toolchain.Linter.Arguments], and usual returns those for a project that declares none.
	arguments func(script.Call) ([]string, bool)
	usual     func(*project) []string
	// interpreter is the flag that tells a type checker whose packages to read.
	interpreter string
	// way returns the commands for some words that start the tool, and its arguments.
	way func(p *project, launcher, args []string) toolchain.Way
}

func ruff() tool {
	return tool{
		name: "ruff", files: []string{"ruff.toml", ".ruff.toml"}, sections: map[string]string{"pyproject.toml": "[tool.ruff"},
		arguments: ruffArguments, usual: func(*project) []string { return nil },
		way: func(p *project, launcher, args []string) toolchain.Way {
			flags := p.survey.OnlyFlags(p.dir, args, "--config", "--exclude", "--extend-exclude")
			return toolchain.Way{
				Command: slices.Concat(launcher, []string{"check", "--no-fix", "--no-cache", "--output-format", "sarif"}, args),
				Fix:     slices.Concat(launcher, []string{"check", "--fix", "--no-cache"}, flags, []string{toolchain.Paths}),
				SARIF:   true,
			}
		},
	}
}

func ruffArguments(call script.Call) ([]string, bool) {
	call = unwrap(call)
	if call.Program() != "ruff" || len(call.Words) < 2 || call.Words[1] != "check" {
		return nil, false
	}
	args := toolchain.WithoutFlags(call.Words[2:], "--fix", "--no-fix", "--diff", "--show-fixes", "--unsafe-fixes", "--statistics",
		"--exit-zero", "--exit-non-zero-on-fix", "-n", "--no-cache", "-q", "--quiet", "--output-format=", "-o=", "--output-file=")
	if slices.Equal(args, []string{"."}) {
		return nil, true
	}
	return args, true
}

func mypy() tool {
	return tool{
		name: "mypy", files: []string{"mypy.ini", ".mypy.ini"},
		sections:  map[string]string{"pyproject.toml": "[tool.mypy", "setup.cfg": "[mypy"},
		arguments: mypyArguments, usual: mypyTargets, interpreter: "--python-executable",
		way: func(_ *project, launcher, args []string) toolchain.Way {
			// Some versions leave errors out once they have reported 200.
			output := []string{"--no-pretty", "--show-error-codes", "--error-summary", "--soft-error-limit=-1"}
			return toolchain.Way{Command: slices.Concat(launcher, output, args)}
		},
	}
}

func mypyArguments(call script.Call) ([]string, bool) {
	call = unwrap(call)
	return toolchain.WithoutFlags(call.Words[1:], "--pretty", "--no-pretty", "--show-error-codes", "--hide-error-codes",
		"--error-summary", "--no-error-summary", "--color-output", "--no-color-output", "--show-column-numbers",
		"--install-types", "--non-interactive", "--soft-error-limit=", "--python-executable=", "--cache-dir=",
	), call.Program() == "mypy"
}

var namesTargets = lazy.New(`(?ms)^\[(?:tool\.)?mypy\](?:[^\n]|\n[^\[])*?\n(?:files|packages|modules)\s*=`)

// mypyTargets returns what mypy is to check, which is nothing more if its settings say.
func mypyTargets(p *project) []string {
	for _, name := range []string{"mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"} {
		if namesTargets.MatchString(p.survey.Text(p.dir, name)) {
			return nil
		}
	}
	isSource := func(name string) bool { return strings.HasSuffix(name, ".py") }
	if len(p.survey.Under(strings.TrimPrefix(p.dir+"/src", "./"), isSource)) > 0 {
		return []string{"src"}
	}
	return []string{"."}
}

func pyright() tool {
	return tool{
		name: "pyright", files: []string{"pyrightconfig.json"}, sections: map[string]string{"pyproject.toml": "[tool.pyright"},
		arguments: pyrightArguments, usual: func(*project) []string { return nil }, interpreter: "--pythonpath",
		way: func(_ *project, launcher, args []string) toolchain.Way {
			return toolchain.Way{Command: slices.Concat(launcher, args)}
		},
	}
}

func pyrightArguments(call script.Call) ([]string, bool) {
	call = unwrap(call)
	args := toolchain.WithoutFlags(call.Words[1:], "--outputjson", "--warnings", "--verbose", "--stats", "--pythonpath=")
	return args, call.Program() == "pyright" && !call.Has("--verifytypes", "--createstub")
}
