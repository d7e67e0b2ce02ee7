// Package python is the toolchain of Python: pytest and unittest, installed by pip, uv or Poetry.
package python

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// Toolchain returns the toolchain.
func Toolchain() toolchain.Toolchain {
	return toolchain.Toolchain{
		Name: "Python",
		Programs: map[string]string{
			"python3": "install Python from https://www.python.org/downloads",
			"uv":      "install uv, as with `pipx install uv`",
			"poetry":  "install Poetry, as with `pipx install poetry`",
		},
		Extensions: []string{".py"},
		Manifests: []string{
			"**/{pyproject.toml,setup.py,setup.cfg,uv.lock,uv.toml,poetry.lock,poetry.toml,Pipfile*,.python-version}",
			"**/*requirements*.{txt,in}", "**/requirements", "**/constraints*.txt",
		},
		RunnerSettings: []string{"**/{.,}pytest.{ini,toml}", "**/tox.{ini,toml}", "**/noxfile.py", "**/.coveragerc"},
		Installed:      []string{"site-packages", ".venv"},
		Traces:         []string{"**/*.egg-info", "**/*version*.py", "**/{venv,env}"},
		Litter:         []string{"__pycache__"},
		Foreign: []string{
			"VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "POETRY_ACTIVE", "PIPENV_ACTIVE",
			"UV_PROJECT", "UV_PROJECT_ENVIRONMENT", "UV_WORKING_DIR*", "UV_SYSTEM_PYTHON", "PIP_TARGET", "PIP_PREFIX", "PIP_USER",
			"PYTHONPYCACHEPREFIX", "PYTEST_ADDOPTS", "PYTEST_CURRENT_TEST", "TOX_WORK_DIR", "COVERAGE_FILE",
		},
		SearchPaths: []string{"PYTHONPATH", "MYPYPATH"},
		// What a test run adds to an installation is cleared away, so bytecode is made with the installation.
		Variables:    func(toolchain.Environment) []string { return []string{"UV_COMPILE_BYTECODE=1"} },
		UserSettings: userSettings,
		Caches:       caches,
		Needed:       []string{"PYTHON*", "PIP_*", "UV_*", "POETRY_*", "PYENV_ROOT", "PYENV_VERSION"},
		Readable:     []string{"PIP_CERT", "PIP_*CONSTRAINT", "UV_*CONSTRAINT", "UV_OVERRIDE", "UV_PYTHON", "UV_PYTHON_INSTALL_DIR"},
		Installations: func(env toolchain.Environment) []string {
			return []string{env.Path("PYENV_ROOT", env.Home(), ".pyenv"), filepath.Join(env.Get("PYTHONUSERBASE"), "lib")}
		},
		Credentials: func(env toolchain.Environment) []string {
			return []string{filepath.Join(poetrySettings(env), "auth.toml"), env.Get("PIP_CLIENT_CERT")}
		},
		RegistrySettings: []string{"*requirements*.txt", "requirements/*.txt", "uv.toml", "pyproject.toml", "Pipfile"},
		// An index may keep its files on another host, which only a download shows.
		AskRegistries: `python3 -m pip download -qq --no-deps --no-cache-dir --retries 0 -d "$TMPDIR" pip ||
			uv pip install -q --no-deps --no-cache --target "$TMPDIR" pip`,
		Propose:      propose,
		Runner:       runnerOf,
		Release:      release,
		Watch:        watch,
		Read:         (*toolchain.Probe).Records,
		Checkers:     []string{"ruff", "flake8", "pylint", "mypy", "pyright", "black", "isort", "pre-commit"},
		Linters:      linters(),
		Dependencies: dependencies,
		Break: func(source []byte) []byte {
			return slices.Concat(source, []byte("\n\nraise RuntimeError(\"broken on purpose\")\n"))
		},
	}
}

func userSettings(env toolchain.Environment) []string {
	pyenv := filepath.Join(env.Path("PYENV_ROOT", env.Home(), ".pyenv"), "version")
	return []string{
		filepath.Join(env.ConfigHome(), "pip/pip.conf"), env.Path("UV_CONFIG_FILE", env.ConfigHome(), "uv/uv.toml"),
		filepath.Join(poetrySettings(env), "config.toml"), pyenv, env.Path("PIP_CONFIG_FILE", env.Home(), ".pip/pip.conf"), "/etc/pip.conf",
	}
}

func poetrySettings(env toolchain.Environment) string {
	return env.Path("POETRY_CONFIG_DIR", env.ConfigHome(), "pypoetry")
}

func caches(env toolchain.Environment) []toolchain.Cache {
	return []toolchain.Cache{
		{Programs: []string{"python3", "pip"}, Dirs: []string{env.Path("PIP_CACHE_DIR", env.CacheHome(), "pip")}},
		{Programs: []string{"poetry"}, Dirs: []string{env.Path("POETRY_CACHE_DIR", env.CacheHome(), "pypoetry")}},
		{Programs: []string{"uv"}, Dirs: []string{
			env.Path("UV_CACHE_DIR", env.CacheHome(), "uv"), env.Path("UV_PYTHON_INSTALL_DIR", env.DataHome(), "uv/python"),
		}},
	}
}

var (
	interpreter = lazy.New(`^(python|pypy)[\d.]*$`)
	launcher    = lazy.New(`^(uv|uvx|poetry|pdm|hatch|pipenv|coverage)$`)
	tools       = []string{
		"pytest", "py.test", "unittest", "pip", "pip3", "mypy", "pyright", "ruff", "flake8", "black", "isort", "pylint",
	}
)

// unwrap returns the call of the tool that an interpreter or a launcher such as `uv run` starts.
func unwrap(call script.Call) script.Call {
	if !interpreter.MatchString(call.Program()) && !launcher.MatchString(call.Program()) {
		return call
	}
	for i := 1; i < len(call.Words); i++ {
		word, before := call.Words[i], call.Words[i-1]
		if isDjangoTest(call.From(i)) {
			return call.From(i)
		}
		if slices.Contains([]string{"tox", "nox", "install", "sync", "add"}, word) || strings.HasSuffix(word, ".py") {
			break
		}
		if slices.Contains(tools, word) && !slices.Contains([]string{"--with", "--group", "--extra", "--from"}, before) {
			return call.From(i)
		}
	}
	return call
}

func runnerOf(call script.Call) string {
	switch tool := unwrap(call).Program(); {
	case tool == "pytest" || tool == "py.test":
		return "pytest"
	case tool == "unittest" || isDjangoTest(unwrap(call)):
		return "unittest"
	case interpreter.MatchString(tool) && len(call.Words) > 1 && isTestFile(call.Words[1]):
		return "unittest"
	}
	return ""
}

// isDjangoTest reports whether a call is `manage.py test`, which runs unittest's runner.
func isDjangoTest(call script.Call) bool {
	return call.Program() == "manage.py" && len(call.Words) > 1 && call.Words[1] == "test"
}

func isTestFile(name string) bool {
	base := filepath.Base(name)
	named := strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py") || base == "tests.py" || base == "test.py"
	return named && filepath.Ext(base) == ".py" && !tree.IsFixture(name)
}

//go:embed hooks/*.py
var hooks embed.FS

// pythonShim puts the hooks back on a PYTHONPATH that the command has set.
const pythonShim = `case :$PYTHONPATH: in
*:"$probe":*) ;;
*) export PYTHONPATH="$probe${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
exec "$program" "$@"
`

func watch(p *toolchain.Probe) error {
	p.Prepend("PYTHONPATH", p.Dir, ":")
	p.Prepend("TOX_OVERRIDE", "testenv.pass_env+=PYTHONPATH", ";")
	return errors.Join(writeHooks(p.Dir), p.Shim(pythonShim, "python", "python3", "pytest"), hookVirtualenvs(p))
}

// wrapper runs a hook as code that belongs to no file, and so is left out of a project's coverage. An older Python runs none.
const wrapper = `if __import__("sys").version_info >= (3, 7):  # pragma: no cover
    exec(compile(%+q, "<dojo>", "exec"))
`

func writeHooks(dir string) error {
	modules, err := hooks.ReadDir("hooks")
	for _, module := range modules {
		source, readErr := hooks.ReadFile("hooks/" + module.Name())
		wrapped := fmt.Sprintf(wrapper, source)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(dir, module.Name()), []byte(wrapped), 0o600))
	}
	return err
}

// startHooks is a .pth file. A test that starts Python with an environment of its own has not got the variable.
const startHooks = `import os, sys; "DOJO_HOOKS" in os.environ and ` +
	`(sys.path.append(os.environ["DOJO_HOOKS"]), __import__("dojo_start"))` + "\n"

// hookVirtualenvs reaches the interpreters in the checkout, which a command calls by their path, whatever PYTHONPATH it sets.
func hookVirtualenvs(p *toolchain.Probe) error {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	p.Setenv("DOJO_HOOKS", p.Dir)
	for _, depth := range []string{"*", "*/*"} {
		folders, _ := fs.Glob(root.FS(), depth+"/lib/python*/site-packages") // the pattern is well formed
		for _, folder := range folders {
			// Where this fails, PYTHONPATH is still set.
			_ = root.WriteFile(filepath.Join(folder, "dojo-hooks.pth"), []byte(startHooks), 0o600)
		}
	}
	return nil
}
