// Package python is the toolchain of Python: pytest and unittest, installed by pip, uv or Poetry.
package python

import (
	"embed"
	"errors"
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
		Installed:      []string{"site-packages"},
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
		Propose:      propose,
		Runner:       runnerOf,
		Watch:        watch,
		Read:         (*toolchain.Probe).Records,
		Break: func(source []byte) []byte {
			return slices.Concat(source, []byte("\n\nraise RuntimeError(\"broken on purpose\")\n"))
		},
	}
}

func userSettings(env toolchain.Environment) []string {
	pyenv := filepath.Join(env.Path("PYENV_ROOT", env.Home(), ".pyenv"), "version")
	return append(toolchain.Under(env.ConfigHome(), "pip/pip.conf", "uv/uv.toml", "pypoetry/config.toml"), pyenv)
}

func caches(env toolchain.Environment) []toolchain.Cache {
	return []toolchain.Cache{
		{Programs: []string{"python3", "pip"}, Dirs: []string{env.Path("PIP_CACHE_DIR", env.CacheHome(), "pip"), env.Get("POETRY_CACHE_DIR")}},
		{Programs: []string{"uv"}, Dirs: []string{
			env.Path("UV_CACHE_DIR", env.CacheHome(), "uv"), env.Path("UV_PYTHON_INSTALL_DIR", env.DataHome(), "uv/python"),
		}},
	}
}

var (
	interpreter = lazy.New(`^(python|pypy)[\d.]*$`)
	launcher    = lazy.New(`^(uv|uvx|poetry|pdm|hatch|pipenv|coverage)$`)
	tools       = []string{"pytest", "py.test", "unittest", "pip", "pip3", "mypy", "pyright", "ruff", "flake8", "black", "isort", "pylint"}
)

// unwrap returns the call of the tool that an interpreter or a launcher such as `uv run` starts.
func unwrap(call script.Call) script.Call {
	if !interpreter.MatchString(call.Program()) && !launcher.MatchString(call.Program()) {
		return call
	}
	for i := 1; i < len(call.Words); i++ {
		word, before := call.Words[i], call.Words[i-1]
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
	case tool == "unittest":
		return "unittest"
	case interpreter.MatchString(tool) && len(call.Words) > 1 && isTestFile(call.Words[1]):
		return "unittest"
	}
	return ""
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
	modules, err := fs.Sub(hooks, "hooks")
	if err != nil {
		return err
	}
	p.Prepend("PYTHONPATH", p.Dir, ":")
	p.Prepend("TOX_OVERRIDE", "testenv.pass_env+=PYTHONPATH", ";")
	shimErr := p.Shim(pythonShim, "python", "python3", "pytest")
	return errors.Join(os.CopyFS(p.Dir, modules), declarePlugin(p.Dir), shimErr, hookVirtualenvs(p))
}

// declarePlugin makes the hooks a distribution with an entry point. Unlike a
// plugin that is named in a variable, that does no harm where it cannot be imported.
func declarePlugin(dir string) error {
	info := filepath.Join(dir, "dojo_hooks-1.dist-info")
	return errors.Join(
		os.Mkdir(info, 0o700),
		os.WriteFile(filepath.Join(info, "METADATA"), []byte("Metadata-Version: 2.1\nName: dojo-hooks\nVersion: 1\n"), 0o600),
		os.WriteFile(filepath.Join(info, "entry_points.txt"), []byte("[pytest11]\ndojo = dojo_pytest\n"), 0o600),
	)
}

// hookVirtualenvs reaches the interpreters in the checkout, which a command calls by their path, whatever PYTHONPATH it sets.
func hookVirtualenvs(p *toolchain.Probe) error {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, depth := range []string{"*", "*/*"} {
		folders, _ := fs.Glob(root.FS(), depth+"/lib/python*/site-packages") // the pattern is well formed
		for _, folder := range folders {
			// Where this fails, PYTHONPATH is still set.
			_ = root.WriteFile(filepath.Join(folder, "dojo-hooks.pth"), []byte(p.Dir+"\nimport dojo_start\n"), 0o600)
		}
	}
	return nil
}
