package setup_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
)

type files = gittest.Files

func workflow(steps ...string) string {
	return "on: push\njobs:\n  test:\n    steps:\n      - uses: actions/checkout@v4\n      - run: " + strings.Join(steps, "\n      - run: ") + "\n"
}

func TestDetect(t *testing.T) {
	const (
		ci     = ".github/workflows/ci.yml"
		tested = `{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "1"}}`
		venv   = "python3 -m venv .venv; "
		pytest = ".venv/bin/python -m pytest"
	)
	bin := t.TempDir()
	for _, program := range []string{"npx", "pnpm", "uv"} {
		if err := os.WriteFile(filepath.Join(bin, program), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for want, project := range map[string]files{
		"":                                {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\""}}`},
		"npm ci; go test ./...; npm test": {"go.mod": "", "package.json": "\ufeff" + tested, "package-lock.json": ""},
		"make test":                       {"Makefile": "all:\r\ntest: all\r\n"},

		"go test work; go vet ./...":               {"go.work": "use (\n\t. // top\n\t./sub\n)\n", "go.mod": "", "sub/go.mod": "", "Makefile": "lint:\n\tgo vet ./...\n"},
		"go test ./...; cd 'a b' && go test ./...": {"go.mod": "", "a b/go.mod": "", "a b/a_test.go": "", "tools/go.mod": "", "testdata/x/go.mod": "", "testdata/x/a_test.go": ""},

		"go test ./...; go vet .": {
			"go.mod": "", ci: "jobs:\n  a:\n    steps:\n      - {uses: actions/checkout@v4, with: {path: src/a}}\n      - {run: go vet ., working-directory: ./src/a}\n",
		},

		"pnpm install --frozen-lockfile; pnpm test": {"package.json": tested, "pnpm-lock.yaml": ""},
		"npx --yes yarn@1.22.22 install --frozen-lockfile; npx --yes yarn@1.22.22 test": {
			"package.json": `{"packageManager": "yarn@1.22.22+sha1.abc", "scripts": {"test": "jest"}}`, "yarn.lock": "",
		},
		"npm ci; npm run build; npm test; npm run test:types": {
			"package.json":      `{"scripts": {"build": "tsup", "test": "npm run lint && mocha", "lint": "eslint .", "lint:fix": "eslint --fix .", "test:types": "tsc"}}`,
			"package-lock.json": "", ci: workflow("npm ci", "npm run build", "npm run lint:fix", "npm test -- --shard ${{ matrix.shard }}"),
			".github/workflows/release.yml": workflow("npm run publint"),
		},
		"pnpm install; pnpm run build; pnpm -r test": {
			"package.json": `{"scripts": {"build": "pnpm -r build"}}`, "pnpm-workspace.yaml": "packages: [p/*]", "p/a/package.json": tested,
		},
		"cd web && npm ci; cd api && go test ./...; cd web && npm test": {
			"api/go.mod": "", "api/a_test.go": "", "web/package.json": tested, "web/package-lock.json": "", "examples/a/package.json": tested,
		},
		"npm ci; cd web && npm ci; npm test; cd web && npm test": {
			"package.json": tested, "package-lock.json": "", "web/package.json": tested, "web/package-lock.json": "",
		},
		"cd web && npm ci; npm test": {
			"package.json": `{"scripts": {"test": "cd web && npm test"}}`, "web/package.json": tested, "web/package-lock.json": "",
		},
		"npm ci; cd app && npm ci; npm test; cd app && npm test": {
			"package.json": `{"workspaces": ["p/*"], "scripts": {"test": "vitest"}}`, "package-lock.json": "", "p/a/package.json": tested,
			"app/package.json": tested, "app/package-lock.json": "",
		},

		// What a linter needs is installed, with tests or without.
		"cd web && npm ci":                     {"web/package.json": "{}", "web/package-lock.json": "", "web/tsconfig.json": "{}"},
		venv + ".venv/bin/pip install -q ruff": {"ruff.toml": "", "a.py": ""},
		venv + ".venv/bin/pip install -q pytest -e .; .venv/bin/pip install -q mypy; " + pytest: {
			"pyproject.toml": "[project]\n[tool.mypy]", "tests/test_a.py": "",
		},

		"python3 -m unittest": {"test_a.py": "import unittest"},
		venv + ".venv/bin/pip install -q pytest -r requirements.txt -e .; " + pytest: {"pyproject.toml": "[project]", "requirements.txt": "", "tests/test_a.py": ""},
		venv + ".venv/bin/pip install -q freezegun pytest -e '.[tests]'; .venv/bin/pip install -q mypy types-six; " + pytest + " tests; .venv/bin/python -m mypy src": {
			"pyproject.toml": "[project]", "tests/test_a.py": "",
			"tox.ini": "[testenv]\r\nextras =\r\n  tests\r\ndeps =\r\n  freezegun\r\n  py38: old\r\ncommands = {envpython} -m pytest --cov x {posargs:tests}\r\n" +
				"[testenv:types]\r\ndeps = types-six\r\ncommands = mypy src\r\n[testenv:docs]\r\ndeps = sphinx\r\ncommands = sphinx-build\r\n",
		},
		"uv sync --frozen --extra fast --group typing; uv run --no-sync python -m pytest; uv run --no-sync python -m pyright": {
			"uv.lock": `name = "pytest"`, "tests/test_a.py": "", ci: workflow("uv sync --all-extras", "uv run pytest", "uv run --group typing pyright"),
			"pyproject.toml": "[project.optional-dependencies]\nfast = []\n[dependency-groups]\ntyping = ['pyright']\ndocs = [{include-group = 'typing'}]\n",
		},
		"POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --with test; " + pytest: {
			"pyproject.toml": "[tool.poetry.group.test]\noptional = true\n", "tests/test_a.py": "",
		},
		venv + ".venv/bin/pip install -q pytest -e .; " + pytest + " tests/a tests/b": {
			"pyproject.toml": "[project]", "pkg/test_a.py": "", "tests/a/test_a.py": "", "tests/b/test_b.py": "",
			ci: workflow("pytest --cov=pkg tests/a --cov pkg -p pkg --verbose tests/b"),
		},
		venv + ".venv/bin/pip install -q -r requirements.txt; .venv/bin/python manage.py test": {
			"requirements.txt": "django", "manage.py": "", "shop/tests.py": "",
		},
		venv + ".venv/bin/pip install -q -r requirements.txt; .venv/bin/python src/manage.py test shop --settings=ci": {
			"requirements.txt": "django", "src/manage.py": "", "src/shop/tests.py": "", ci: workflow("coverage run src/manage.py test shop --settings=ci"),
		},
		venv + ".venv/bin/pip install -q pytest -r requirements.txt; " + pytest: {
			"requirements.txt": "pytest-django", "manage.py": "", "shop/tests.py": "",
		},

		"cargo generate-lockfile; cargo test --workspace": {"Cargo.toml": "", "fuzz/Cargo.toml": "", "Makefile": "test:\n"},
		"cargo test --workspace --all-features; cargo clippy -- -D warnings": {
			"Cargo.toml": "", "Cargo.lock": "", ".gitlab-ci.yml": "stages: [a]\ncheck:\n  script:\n    - cargo test --all-features\n    - cargo clippy -- -D warnings\n    - cargo fmt\n",
		},
		"./mvnw -B test; ./mvnw -B checkstyle:check": {"pom.xml": "", "mvnw": "", "core/pom.xml": "", ci: workflow("mvn verify checkstyle:check")},
		"gradle --no-daemon test":                    {"settings.gradle.kts": "", "app/build.gradle.kts": ""},
	} {
		repo := gittest.New(t)
		trees := tree.NewSource(repo.Repo)
		head, err := trees.Commit(t.Context(), repo.Commit(project))
		if err != nil {
			t.Fatal(err)
		}
		plan, err := setup.Detect(t.Context(), head, app.Toolchains(), []string{"PATH=" + bin})
		found := plan.Verify()
		if got := strings.Join(slices.Concat(found.Setup, found.Commands), "; "); err != nil || got != want {
			t.Errorf("got  %q, %v\nwant %q", got, err, want)
		}
		if err := trees.Close(); err != nil {
			t.Error(err)
		}
	}
}
