// Package rust is the toolchain of Rust.
package rust

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

const runner = "cargo test"

//go:embed cargo.sh
var cargoShim string

// Toolchain returns the toolchain.
func Toolchain() toolchain.Toolchain {
	return toolchain.Toolchain{
		Name:           "Rust",
		Programs:       map[string]string{"cargo": "install Rust from https://rustup.rs"},
		Extensions:     []string{".rs"},
		Manifests:      []string{"**/Cargo.{toml,lock}", "**/rust-toolchain{,.toml}", "**/.cargo/config{,.toml}"},
		RunnerSettings: []string{"**/.cargo/config{,.toml}", "**/.config/nextest.toml"},
		Incremental: &toolchain.Incremental{
			Manifest: "Cargo.toml", Folder: "target", Parts: []string{"debug", "release"}, Tracked: tracked.MatchString,
		},
		Foreign:      []string{"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"},
		Variables:    variables,
		UserSettings: userSettings,
		Caches:       caches,
		Needed:       []string{"CARGO_*", "RUSTUP_*", "RUSTC*", "RUSTFLAGS", "RUSTDOCFLAGS", "RUST_BACKTRACE"},
		Readable: []string{
			"RUSTC", "RUSTC_*WRAPPER", "CARGO_BUILD_RUSTC*", "CARGO_TARGET_*_LINKER", "CARGO_TARGET_*_RUNNER", "CARGO_*_CAINFO",
		},
		Installations: func(env toolchain.Environment) []string {
			return []string{env.Path("RUSTUP_HOME", env.Home(), ".rustup")}
		},
		Credentials: func(env toolchain.Environment) []string {
			return toolchain.Under(cargoHome(env), "credentials.toml", "credentials")
		},
		RegistrySettings: []string{".cargo/config", ".cargo/config.toml"},
		// With an empty cache, cargo has to go to its index and to where that keeps its files.
		AskRegistries: `cp "${CARGO_HOME:-$HOME/.cargo}"/config* "$TMPDIR"; CARGO_HOME=$TMPDIR cargo info -q cfg-if >/dev/null`,
		Propose:       propose,
		Runner:        runnerOf,
		Watch:         func(p *toolchain.Probe) error { return p.Shim(cargoShim, "cargo") },
		Read:          read,
		Linters:       []toolchain.Linter{clippy()},
		Dependencies:  dependencies,
		Break: func(source []byte) []byte {
			return slices.Concat(source, []byte("\ncompile_error!(\"broken on purpose\");\n"))
		},
	}
}

// tracked matches what cargo fingerprints. The programs beside it are links, which outlive their sources.
var tracked = lazy.New(`^(deps|build|incremental|CACHEDIR\.TAG|\..*|.*-[0-9a-f]{16}(\.\w+)?)$`)

func cargoHome(env toolchain.Environment) string { return env.Path("CARGO_HOME", env.Home(), ".cargo") }

func cargoSettings(env toolchain.Environment) []string {
	return toolchain.Under(cargoHome(env), "config.toml", "config")
}

var buildFolder = lazy.New(`(?m)^\s*(?:build\.)?(target|build)-dir\s*=`)

// variables overrules the user's settings where they have all projects build in one folder.
// The user's next `cargo test` could otherwise run what was built in a checkout.
func variables(env toolchain.Environment) (entries []string) {
	for _, name := range cargoSettings(env) {
		settings, _ := os.ReadFile(name) // most people have neither
		for _, match := range buildFolder.FindAllSubmatch(settings, -1) {
			entries = append(entries, "CARGO_BUILD_"+strings.ToUpper(string(match[1]))+"_DIR=target")
		}
	}
	return entries
}

func userSettings(env toolchain.Environment) []string {
	rustup := env.Path("RUSTUP_HOME", env.Home(), ".rustup")
	compilers, _ := filepath.Glob(filepath.Join(rustup, "toolchains/*/bin/rustc")) // with a bad pattern there are none
	return slices.Concat(compilers, toolchain.Under(rustup, "settings.toml"), cargoSettings(env))
}

func caches(env toolchain.Environment) []toolchain.Cache {
	return []toolchain.Cache{{
		Programs:  []string{"cargo"},
		Dirs:      toolchain.Under(cargoHome(env), "registry", "git"),
		LockFiles: toolchain.Under(cargoHome(env), ".package-cache", ".package-cache-mutate"),
	}}
}

// subcommand returns what a call asks of cargo, or "" if it is no call of cargo.
func subcommand(call script.Call) string {
	for _, word := range call.Words[1:] {
		if call.Program() == "cargo" && !strings.HasPrefix(word, "+") && !strings.HasPrefix(word, "-") {
			return word
		}
	}
	return ""
}

func runnerOf(call script.Call) string {
	if subcommand(call) == "test" {
		return runner
	}
	return ""
}

func propose(s *toolchain.Survey) (steps []toolchain.Step) {
	for _, dir := range toolchain.Outermost(s.Folders("Cargo.toml")) {
		test := toolchain.Step{Kind: toolchain.Test, Dir: dir, Command: "cargo test --workspace"}
		if strings.Contains(s.Text(dir, "Cargo.toml"), "[workspace") {
			test.Otherwise = []string{"cargo test"} // a member may need another compiler or platform
		}
		var checks []toolchain.Step
		seen := map[string]bool{}
		for _, call := range s.Declared(dir) {
			what := subcommand(call)
			if what == "" || seen[what] || !call.Literal() || strings.HasPrefix(call.Words[1], "+") {
				continue
			}
			switch {
			case what == "test" && call.Has("--all-features"):
				test.Otherwise = slices.Insert(test.Otherwise, 0, test.Command)
				test.Command += " --all-features"
			case what == "clippy" && !toolchain.Rewrites(call), what == "fmt" && call.Has("--check"):
				checks = append(checks, toolchain.Step{Kind: toolchain.Check, Dir: dir, Command: call.String(), Optional: true})
			default:
				continue
			}
			seen[what] = true
		}
		if !s.Has(dir, "Cargo.lock") {
			// Made once and kept, the lock file holds both sides of a change to the same versions.
			steps = append(steps, toolchain.Step{Kind: toolchain.Install, Dir: dir, Command: "cargo generate-lockfile"})
		}
		steps = slices.Concat(steps, []toolchain.Step{test}, checks)
	}
	return steps
}
