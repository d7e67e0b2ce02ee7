package setup_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/sys/config"
)

func newProver(rig *labtest.Rig) *setup.Prover {
	deps := rig.Deps()
	newLab := func(commands []string) *lab.Lab {
		deps.Config.Verify.Setup = commands
		return lab.New(deps)
	}
	return setup.NewProver(setup.ProverDeps{Trees: deps.Trees, Env: rig.Env, NewLab: newLab, Report: func(string) {}})
}

// setUp detects, fits and proves the commands of the rig's repository.
func setUp(t *testing.T, rig *labtest.Rig) (setup.Plan, setup.Proof) {
	t.Helper()
	deps := rig.Deps()
	head, err := deps.Trees.Head(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	plan, err := setup.Detect(t.Context(), head, deps.Toolchains, rig.Env)
	if err != nil {
		t.Fatal(err)
	}
	prover := newProver(rig)
	if plan, err = prover.Fit(t.Context(), plan); err != nil {
		t.Fatal(err)
	}
	proof, err := prover.Prove(t.Context(), plan.Verify())
	if err != nil {
		t.Fatal(err)
	}
	return plan, proof
}

const nodeTest = "require('node:test')('next', () => require('node:assert').equal(require('../%s').next(1), 2))"

func TestTheProofBreaksAFileThatTheTestsLoad(t *testing.T) {
	elsewhere := t.TempDir()
	if err := os.WriteFile(filepath.Join(elsewhere, "app.py"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	unloaded := files{"test/next.js": fmt.Sprintf(nodeTest, "z/deep/next_impl"), "z/deep/next_impl.js": "exports.next = n => n + 1"}
	for i := range 20 {
		unloaded[fmt.Sprintf("script%d.js", i)] = ""
	}
	python := files{"src/app.py": "", "test_app.py": "import app, unittest\nclass T(unittest.TestCase):\n    def test(self): pass\n"}
	for name, c := range map[string]struct {
		project files
		verify  config.Verify
		want    setup.Result
		says    string
	}{
		"most files are never loaded": {unloaded, config.Verify{Commands: []string{"node --test"}}, setup.Pass, "z/deep/next_impl.js is broken"},
		"the tests load a build": {
			files{"src/a.js": "exports.next = n => n + 1", "test/a.js": fmt.Sprintf(nodeTest, "dist/a")},
			config.Verify{Setup: []string{"node --check src/a.js && cp -r src dist"}, Commands: []string{"node --test"}}, setup.Pass, "src/a.js is broken",
		},
		"only setup loads the code": {python, config.Verify{Setup: []string{"python3 src/app.py"}, Commands: []string{"true"}}, setup.Fail, "only a setup command"},
		"another copy is tested, and this one is linted": {
			python, config.Verify{Commands: []string{"python3 src/app.py", "PYTHONPATH=" + elsewhere + " python3 -m unittest"}}, setup.Fail, "another copy",
		},
		"a linter stands before the tests": {
			python, config.Verify{Commands: []string{"python3 src/app.py && PYTHONPATH=" + elsewhere + " python3 -m unittest"}}, setup.Skip, "before any test",
		},
		"a check that only compiles": {python, config.Verify{Commands: []string{"python3 -m py_compile src/app.py"}}, setup.Pass, "src/app.py is broken"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.Require("node", "python3")
			rig.Commit(c.project)
			proof, err := newProver(rig).Prove(t.Context(), c.verify)
			if err != nil || proof[0].Result != setup.Pass || proof[1].Result != c.want || !strings.Contains(proof[1].Detail, c.says) {
				t.Errorf("got %+v, %v", proof, err)
			}
		})
	}
}

func TestWithSomeTestsFailingTheRestAreStillProven(t *testing.T) {
	const tests = "import unittest\nclass T(unittest.TestCase):\n    def test_old(self): self.fail()\n    def test_app(self): "
	for body, workable := range map[string]bool{"import app": true, "pass": false} {
		rig := labtest.New(t)
		rig.Require("python3")
		rig.Commit(files{"app.py": "", "test_app.py": tests + body})
		if _, proof := setUp(t, rig); !proof.Failed() || proof.Workable() != workable || !strings.Contains(proof[0].Detail, "T.test_old") {
			t.Errorf("%s: got %+v", body, proof)
		}
	}
}

func TestWhatFailsOnACleanCheckoutGivesWay(t *testing.T) {
	rig := labtest.New(t)
	rig.Require("npm")
	rig.Commit(files{
		"package.json":  `{"scripts": {"test": "false", "test:unit": "node --test test/", "lint": "false lint", "typecheck": "node --check a.js"}}`,
		"a.js":          "exports.next = n => n + 1",
		"test/index.js": fmt.Sprintf(nodeTest, "a"),
		"old/go.mod":    "module old\n",
		"old/a_test.go": "rotten",
	})
	plan, proof := setUp(t, rig)
	if got := plan.Verify().Commands; !slices.Equal(got, []string{"npm run test:unit", "npm run typecheck"}) || len(plan.Notes) != 3 || proof.Failed() {
		t.Errorf("got %q, noting %q\n%+v", got, plan.Notes, proof)
	}
}

func TestASuiteWithARedTestGivesWayOnlyToOneThatHasIt(t *testing.T) {
	for other, want := range map[string]string{"node --test test/a.js": "npm test", "READY=1 node --test": "npm run test:unit"} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.Require("npm")
			rig.Commit(files{
				"package.json": `{"scripts": {"test": "node --test", "test:unit": "` + other + `"}}`,
				"a.js":         "exports.next = n => n + 1",
				"test/a.js":    fmt.Sprintf(nodeTest, "a"),
				"test/b.js":    "require('node:test')('ready', () => require('node:assert').ok(process.env.READY))",
			})
			if plan, proof := setUp(t, rig); !slices.Equal(plan.Verify().Commands, []string{want}) || !proof.Workable() {
				t.Errorf("got %+v\n%+v", plan, proof)
			}
		})
	}
}

func TestTheHooksAreInNobodysCoverageOrRequirements(t *testing.T) {
	rig := labtest.New(t)
	rig.WithRunners()
	rig.Config.Verify.Setup = []string{"uv venv -q .venv && uv pip install -q pip pytest pytest-cov"}
	commit := rig.Commit(files{
		"test_a.py": "import unittest\nclass T(unittest.TestCase):\n    def test(self): pass\n",
		"a.js":      "exports.next = n => n + 1", "test/a.js": fmt.Sprintf(nodeTest, "a"),
	})
	run := rig.Do(lab.Order{Commit: commit, Once: true, Commands: []string{
		".venv/bin/coverage run -m unittest && .venv/bin/coverage report --fail-under=100",
		".venv/bin/pytest --cov --cov-fail-under=100 && ! .venv/bin/pip freeze | grep dojo",
		"node --test --experimental-test-coverage --test-coverage-lines=100",
	}})
	for _, trial := range run.Trials {
		if !trial.Passed() || len(trial.Tests()) != 1 {
			t.Errorf("%v\n%+v", trial, trial.Reports)
		}
	}
	if !run.Passed() {
		t.Errorf("got %v", run.Setup)
	}

	// Behind a test that fails, a floor that is missed and a conftest.py that breaks are still seen.
	for _, content := range []files{{"test_b.py": "def test():\n    assert len('') > 0\n    print()\n"}, {"conftest.py": "import nothing"}} {
		order := lab.Order{Commit: rig.Commit(content), Commands: []string{".venv/bin/pytest --cov --cov-fail-under=100"}, Once: true}
		if trial := rig.Try(order); len(trial.With(report.Error)) != 1 {
			t.Errorf("%v: %v\n%+v", content, trial, trial.Reports)
		}
	}
}

// Each package manager installs a real dependency, confined, and is not asked again for a change to the code.
func TestEveryPackageManager(t *testing.T) {
	javascript := files{
		"package.json": `{"name": "a", "license": "MIT", "scripts": {"test": "node --test"}, "dependencies": {"ms": "2.1.3"}}`,
		"lib/a.js":     "require('ms'); exports.next = n => n + 1\n", "test/a.js": fmt.Sprintf(nodeTest, "lib/a"), ".gitignore": "node_modules\n",
	}
	python := files{
		"pyproject.toml": "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.10'\n[project.optional-dependencies]\ntest = ['pytest']\n" +
			"[build-system]\nrequires = ['hatchling']\nbuild-backend = 'hatchling.build'\n",
		"src/shop/__init__.py": "", "src/shop/fee.py": "x = 1\n", "tests/test_fee.py": "from shop import fee\ndef test_fee(): assert fee.x == 1\n",
	}
	for manager, c := range map[string]struct {
		project files
		lock    string
	}{
		"npm": {javascript, "npm install"}, "pnpm": {javascript, "pnpm install"}, "yarn": {javascript, "yarn install"}, "bun": {javascript, "bun install"},
		"pip": {python, "true"}, "uv": {python, "uv lock"}, "poetry": {python, "POETRY_VIRTUALENVS_CREATE=false poetry lock"},
	} {
		t.Run(manager, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.WithRunners()
			rig.Write(c.project)
			lock := exec.CommandContext(t.Context(), "/bin/sh", "-c", c.lock)
			lock.Dir, lock.Env = rig.Root, rig.Env
			if out, err := lock.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			rig.Commit(nil)

			plan, proof := setUp(t, rig)
			verify := plan.Verify()
			if !strings.Contains(strings.Join(verify.Setup, " "), manager+" ") || proof[1].Result != setup.Pass || len(plan.Notes) > 0 {
				t.Fatalf("got %+v\n%+v", plan, proof)
			}

			rig.Config.Verify.Setup = slices.Clone(verify.Setup)
			rig.Config.Verify.Setup[len(verify.Setup)-1] += ` && printf x >>"$OUT/installs"`
			for _, comment := range []string{"one", "two"} {
				commit := rig.Commit(files{"lib/a.js": javascript["lib/a.js"] + "// " + comment, "src/shop/fee.py": "x = 1 # " + comment})
				// The hooks reach a virtualenv whatever PYTHONPATH is.
				trial := rig.Try(lab.Order{Commit: commit, Commands: []string{"PYTHONPATH=. " + verify.Commands[0]}})
				if !trial.Passed() || len(trial.Tests()) != 1 || rig.Count("installs") != 1 {
					t.Errorf("after %d installs: %v", rig.Count("installs"), trial)
				}
			}
		})
	}
}
