package rust

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/diagnostic"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
)

func clippy() toolchain.Linter {
	return toolchain.Linter{
		Name: "clippy", Type: "LINT", Find: findClippy, Arguments: clippyArguments, Bypass: "cargo-clippy",
		// The short format does not name the lint, and only a few have a code.
		Layout: &diagnostic.Layout{Problems: []string{
			"%f:%l:%c: warning: %m", "%f:%l:%c: error: %m", "%f:%l:%c: warning[%s]: %m", "%f:%l:%c: error[%s]: %m",
		}},
		// With every lint capped at a warning, it fails only if a crate does not compile.
		Exits: []int{0},
		Scope: []string{"**/*.rs"}, Settings: []string{"**/{.,}clippy.toml"},
	}
}

// clippyArguments leaves out those that only turn warnings into errors.
func clippyArguments(call script.Call) ([]string, bool) {
	if subcommand(call) != "clippy" || strings.HasPrefix(call.Words[1], "+") {
		return nil, false
	}
	given := toolchain.WithoutFlags(call.Words[slices.Index(call.Words, "clippy")+1:],
		"--fix", "--allow-dirty", "--allow-staged", "-q", "--quiet", "-v", "--verbose",
		"--message-format=", "--color=", "--cap-lints=", "-Dwarnings")
	var args []string
	for i := 0; i < len(given); i++ {
		denies := given[i] == "-D" || given[i] == "--deny"
		if denies && i+1 < len(given) && given[i+1] == "warnings" {
			i++
		} else if given[i] != "--deny=warnings" {
			args = append(args, given[i])
		}
	}
	if !slices.Contains(args, "--") {
		args = append(args, "--")
	}
	return args, true
}

func findClippy(s *toolchain.Survey) (lints []toolchain.Lint) {
	for _, dir := range toolchain.Outermost(s.Folders("Cargo.toml")) {
		args, declared := toolchain.DeclaredArguments(s.Declared(dir), clippyArguments)
		if !declared && !configuresClippy(s, dir) {
			continue
		}
		// A denied lint would end the run before the crates that depend on its crate.
		command := slices.Concat([]string{"cargo", "clippy", "--message-format=short"},
			toolchain.OrElse(args, "--workspace", "--all-targets", "--"), []string{"--cap-lints=warn"})
		lints = append(lints, toolchain.Lint{Dir: dir, Ways: []toolchain.Way{{Command: command}}})
	}
	return lints
}

func configuresClippy(s *toolchain.Survey, dir string) bool {
	return len(s.Under(dir, func(name string) bool {
		switch base := path.Base(name); {
		case toolchain.Incidental(name):
			return false
		case base == "Cargo.toml":
			return strings.Contains(s.Files.Text(name), "lints.clippy")
		default:
			return base == "clippy.toml" || base == ".clippy.toml"
		}
	})) > 0
}
