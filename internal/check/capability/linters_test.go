package capability_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/sys/config"
)

// A sample is a small project for one linter, and what a release of that printed on it: whole, and with a file broken.
type sample struct {
	linter, command string
	// folders has the files under repo/, broken/, recorded/ and want/.
	folders map[string]gittest.Files
}

func readSample(t *testing.T, name string) sample {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/linters/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	s := sample{folders: map[string]gittest.Files{"repo": {}, "broken": {}, "recorded": {}, "want": {}}}
	s.linter, _, _ = strings.Cut(name, "_")
	_, s.command, _ = strings.Cut(string(archive.Comment), "\ncommand: ")
	s.command, _, _ = strings.Cut(s.command, "\n")
	for _, file := range archive.Files {
		folder, name, _ := strings.Cut(file.Name, "/")
		s.folders[folder][name] = string(file.Data)
	}
	return s
}

func (s sample) recorded(t *testing.T, name string) (exit int, output string) {
	t.Helper()
	code, output, _ := strings.Cut(s.folders["recorded"][name], "\n")
	exit, err := strconv.Atoi(code)
	if err != nil {
		t.Fatal(err)
	}
	return exit, output
}

func describe(findings []check.Finding) string {
	var lines []string
	for _, f := range findings {
		line := fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Class)
		if f.Fix != nil {
			line += ", fixable"
		}
		lines = append(lines, line+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func describeBroken(findings []check.Finding, fault error) string {
	if fault != nil {
		return "fault\n"
	}
	unparsed := slices.DeleteFunc(findings, func(f check.Finding) bool { return !f.Unparsed })
	return "unparsed " + strings.Join(check.Paths(unparsed), ", ") + "\n"
}

// offersIn returns those for some files, where the given programs are on the PATH.
func offersIn(t *testing.T, files gittest.Files, verify config.Verify, programs ...string) []capability.Offer {
	t.Helper()
	bin := t.TempDir()
	for _, program := range programs {
		if err := os.WriteFile(filepath.Join(bin, program), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	repo := gittest.New(t)
	trees := tree.NewSource(repo.Repo)
	defer trees.Close()
	head, err := trees.Commit(t.Context(), repo.Commit(files))
	if err != nil {
		t.Fatal(err)
	}
	existing, err := capability.FromTree(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}
	return capability.Offers(setup.NewSurvey(t.Context(), head, []string{"PATH=" + bin}), app.Toolchains(), verify, existing)
}

// offeredCheck returns the check that setup would write for the sample, if it settled on the recorded command.
func (s sample) offeredCheck(t *testing.T) capability.Check {
	t.Helper()
	for _, offer := range offersIn(t, s.folders["repo"], config.Verify{}, strings.Fields(s.command)[0]) {
		for ; len(offer.Lints) == 1 && len(offer.Lints[0].Ways) > 0; offer.Lints[0].Ways = offer.Lints[0].Ways[1:] {
			written, err := offer.Capability()
			if err != nil {
				t.Fatal(err)
			}
			if strings.Join(written.Checks[0].Command, " ") == s.command {
				return written.Checks[0]
			}
		}
	}
	t.Fatalf("setup does not offer %s", s.command)
	return capability.Check{}
}

func TestRecordedOutput(t *testing.T) {
	names, _ := filepath.Glob("testdata/linters/*.txtar")
	if len(names) < len(app.Toolchains().Linters()) {
		t.Fatal("each linter needs a sample")
	}
	for _, name := range names {
		name = strings.TrimSuffix(filepath.Base(name), ".txtar")
		t.Run(name, func(t *testing.T) {
			s := readSample(t, name)
			c := s.offeredCheck(t)
			read := func(c capability.Check, recording string) ([]check.Finding, error) {
				exit, output := s.recorded(t, recording)
				return capability.ReadRecorded(t, c, app.Toolchains(), s.folders["repo"], exit, output)
			}
			if got, want := describeBroken(read(c, "broken")), s.folders["want"]["broken"]; got != want {
				t.Errorf("with a file broken: %q, want %q", got, want)
			}

			// A capability that does not name its linter reads the same findings.
			unnamed := c
			unnamed.Linter = ""
			for _, c := range []capability.Check{c, unnamed} {
				findings, err := read(c, "whole")
				want := strings.ReplaceAll(s.folders["want"]["whole"], ", fixable", "")
				if diff := cmp.Diff(want, describe(findings)); err != nil || diff != "" {
					t.Errorf("as linter %q: %v %s", c.Linter, err, diff)
				}
			}
		})
	}
}

// staticcheck is only recorded, since building it would take longer than all of these.
func TestRealLinters(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the real linters")
	}
	for _, name := range []string{"eslint", "biome", "tsc", "ruff", "mypy", "pyright", "golangci-lint", "clippy"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, rig := readSample(t, name), labtest.New(t)
			rig.WithRunners()
			rig.Require(strings.Fields(s.command)[0])
			rig.Commit(s.folders["repo"])
			scan := setUp(t, rig)

			whole := scan()
			if diff := cmp.Diff(s.folders["want"]["whole"], describe(whole.Findings)); whole.Fault() != nil || diff != "" {
				t.Error(whole.Fault(), diff)
			}
			rig.Commit(s.folders["broken"])
			broken := scan()
			if got, want := describeBroken(broken.Findings, broken.Fault()), s.folders["want"]["broken"]; got != want {
				t.Errorf("with a file broken: %q, want %q", got, want)
			}
		})
	}
}

// setUp writes the capability of the one linter in a rig's repository, and returns a function that scans HEAD with it.
func setUp(t *testing.T, rig *labtest.Rig) (scan func() check.Scan) {
	t.Helper()
	deps := rig.Deps()
	head := func() *tree.Tree {
		files, err := deps.Trees.Commit(t.Context(), strings.TrimSpace(rig.Git("rev-parse", "HEAD")))
		if err != nil {
			t.Fatal(err)
		}
		return files
	}
	offers := capability.Offers(setup.NewSurvey(t.Context(), head(), rig.Env), deps.Toolchains, config.Verify{}, nil)
	if len(offers) != 1 {
		t.Fatalf("%d offers", len(offers))
	}
	written, err := offers[0].Capability()
	if err != nil {
		t.Fatal(err)
	}
	set, err := capability.NewSet(t.Context(), capability.Deps{
		Repo: deps.Repo, Trees: deps.Trees, Workspaces: deps.Workspaces, Lab: lab.New(deps),
		Trust: trust.Store{Everything: true}, Config: deps.Config, Now: time.Now,
	}, []*capability.Capability{written})
	if err != nil {
		t.Fatal(err)
	}
	checks := check.NewSet(set.Rules(), config.Check{})
	return func() check.Scan {
		scan, err := checks.Scan(t.Context(), head(), checks.ForScan(), check.ScanOptions{Fixes: true})
		if err != nil {
			t.Fatal(err)
		}
		return scan
	}
}

func TestOffers(t *testing.T) {
	const (
		ci      = ".github/workflows/ci.yml"
		eslint  = "node_modules/.bin/eslint --format stylish"
		tscArgs = " --noEmit --pretty false"
		mypy    = " --no-pretty --show-error-codes --error-summary --soft-error-limit=-1"
	)
	runs := func(command string) string { return "jobs:\n  test:\n    steps:\n      - run: " + command + "\n" }
	for want, files := range map[string]gittest.Files{
		"": {"package.json": `{"scripts": {"lint": "prettier -c ."}}`, "examples/a/tsconfig.json": "{}", "Cargo.toml": "", "go.mod": ""},

		"eslint: " + eslint + " --ext .ts src | node_modules/.bin/eslint --fix --ext .ts {paths}": {
			"package.json": `{"scripts": {"lint": "eslint --cache --ext .ts src --max-warnings 0 --fix"}, "eslintConfig": {}}`, "src/a.ts": "",
		},
		"tsc: node_modules/.bin/tsc -b" + tscArgs: {
			"package.json": "{}", "tsconfig.json": `{"files": [], "references": [{"path": "p/a"}]}`, "p/a/tsconfig.json": "{}", "p/a/package.json": "{}",
		},
		"tsc-p-a: node_modules/.bin/tsc" + tscArgs + "; tsc-p-b: ../../node_modules/.bin/tsc" + tscArgs: {
			"package.json": "{}", "tsconfig.json": "{}", "p/a/tsconfig.json": "{}", "p/a/package.json": "{}", "p/b/tsconfig.json": "{}",
		},
		"tsc: node_modules/.bin/tsc" + tscArgs + "; tsc-2: node_modules/.bin/tsc -p test" + tscArgs: {
			"package.json": `{"scripts": {"typecheck": "tsc -p . --noEmit && pnpm tsc -p test"}}`, "tsconfig.json": "{}", "test/tsconfig.json": "{}",
		},

		"mypy: .venv/bin/mypy" + mypy + " --strict shop": {"setup.py": "", ci: runs("python -m mypy --strict shop")},
		"mypy: .venv/bin/mypy" + mypy + " src":           {"setup.cfg": "[mypy]\nstrict = 1\n[other]\nfiles = a\n", "src/a.py": ""},
		"mypy: .venv/bin/mypy" + mypy:                    {"pyproject.toml": "[tool.mypy]\nstrict = true\nfiles = ['src']\n", "src/a.py": ""},
		"mypy: .venv/bin/mypy" + mypy + " src; mypy-2: .venv/bin/mypy" + mypy + " tests/types": {
			"mypy.ini": "", "src/a.py": "", "tests/types/b.py": "", ci: runs("mypy tests/types"),
		},

		"staticcheck: go tool staticcheck -f sarif ./...": {"go.mod": "tool honnef.co/go/tools/cmd/staticcheck\n"},
		"clippy: cargo clippy --message-format=short --all-features -- -W clippy::pedantic --cap-lints=warn": {
			"Cargo.toml": "", ci: runs("cargo clippy --all-features -- -D warnings -W clippy::pedantic"),
		},

		// One that the user's own capability runs is not offered again, and one that is not to be had has no command.
		"golangci-lint is missing": {
			"package.json": `{"scripts": {"lint": "eslint ."}}`, "eslint.config.js": "", "go.mod": "", ".golangci.yml": "",
			capability.Dir + "/mine/capability.toml": "[[check]]\ncommand = ['npm', 'run', 'lint']\nformat = 'lines'\n",
		},
	} {
		var got []string
		for _, offer := range offersIn(t, files, config.Verify{Setup: []string{"install"}}, "go", "cargo") {
			if len(offer.Lints) == 0 {
				got = append(got, offer.Linter.Name+" is missing")
				continue
			}
			written, err := offer.Capability()
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range written.Checks {
				commands := strings.TrimSuffix(strings.Join(c.Command, " ")+" | "+strings.Join(c.Fix, " "), " | ")
				got = append(got, filepath.Base(c.Name)+": "+commands)
			}
		}
		if diff := cmp.Diff(want, strings.Join(got, "; ")); diff != "" {
			t.Error(diff)
		}
	}
}
