package python

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
)

// find is [toolchain.Linter.Find].
func (t tool) find(s *toolchain.Survey) (lints []toolchain.Lint) {
	dirs := s.Folders(append([]string{"pyproject.toml", "setup.cfg", "setup.py", "requirements.txt"}, t.files...)...)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !t.usedBy(newProject(s, dir)) })
	for _, dir := range toolchain.Outermost(dirs) {
		p := newProject(s, dir)
		usual := t.usual(p)
		args, declared := t.declaredBy(p)
		switch {
		case !declared || slices.Equal(args, usual):
			lints = append(lints, t.lint(p, usual))
		case p.namesOnlyTests(args):
			// CI tests the types of some examples, and something else checks the product, such as pre-commit.
			lints = append(lints, t.lint(p, usual), t.lint(p, args))
		default:
			lints = append(lints, t.lint(p, args, usual))
		}
	}
	return lints
}

// lint returns the ways to run the tool with each of some lists of arguments.
func (t tool) lint(p *project, choices ...[]string) toolchain.Lint {
	lint := toolchain.Lint{Dir: p.dir}
	for _, args := range choices {
		for _, launcher := range t.launchers(p) {
			lint.Ways = append(lint.Ways, t.way(p, launcher, args))
		}
	}
	return lint
}

// namesOnlyTests reports whether the files and folders among some arguments hold Python, and none but tests.
func (p *project) namesOnlyTests(args []string) bool {
	var named []string
	for _, arg := range args {
		named = append(named, p.survey.Under(path.Join(p.dir, arg), func(name string) bool { return path.Ext(name) == ".py" })...)
	}
	return len(named) > 0 && !slices.ContainsFunc(named, func(name string) bool { return !tree.IsTest(name) })
}

func (t tool) declaredBy(p *project) (args []string, declared bool) {
	return toolchain.DeclaredArguments(slices.Concat(p.jobs...), t.arguments)
}

func (t tool) usedBy(p *project) bool {
	for file, section := range t.sections {
		if strings.Contains(p.survey.Text(p.dir, file), section) {
			return true
		}
	}
	_, declared := t.declaredBy(p)
	return declared || p.has(t.files...)
}

// launchers returns the ways to start the tool. None is `python -m`, which would prefer a module of that name in the change.
func (t tool) launchers(p *project) (ways [][]string) {
	installed := []string{".venv/bin/" + t.name}
	if t.name == "pyright" {
		installed = append(installed, t.interpreter, ".venv/bin/python") // it does not run in the virtualenv that it is in
	}
	_, declared := t.declaredBy(p)
	locked := strings.Contains(p.survey.Text(p.dir, "uv.lock")+p.survey.Text(p.dir, "poetry.lock"), `name = "`+t.name+`"`)
	likely := declared || locked || !p.survey.Env.Has(t.name)

	if likely {
		ways = append(ways, installed)
	}
	if t.interpreter != "" && p.hasDependencies() {
		ways = append(ways, []string{t.name, t.interpreter, ".venv/bin/python"})
	}
	return append(ways, []string{t.name})
}

func (p *project) hasDependencies() bool { return p.installable() || p.has("requirements.txt") }

// unmetLinters names those that the project uses, that no job is known to install, and that are not on the PATH.
func (p *project) unmetLinters(forChecks needs) (names []string) {
	for _, t := range []tool{ruff(), mypy(), pyright()} {
		if t.usedBy(p) && !slices.Contains(forChecks.packages, t.name) && !p.survey.Env.Has(t.name) {
			names = append(names, t.name)
		}
	}
	return names
}

// installLinters returns the step that adds some linters to the project's virtualenv, if it has one.
func (m manager) installLinters(names []string) []toolchain.Step {
	if len(names) == 0 || m.name == "" {
		return nil
	}
	words := []string{".venv/bin/pip", "install", "-q"}
	if m.name == "uv" {
		words = []string{"uv", "pip", "install"}
	}
	return []toolchain.Step{{Kind: toolchain.Install, Command: script.Call{Words: append(words, names...)}.String(), Optional: true}}
}

// lintSteps returns what a project with no tests has to install for its linters.
// A type checker also needs the project's own dependencies.
func (p *project) lintSteps() []toolchain.Step {
	unmet := p.unmetLinters(needs{})
	checksTypes := mypy().usedBy(p) || pyright().usedBy(p)
	if len(unmet) == 0 && (!checksTypes || !p.hasDependencies()) {
		return nil
	}
	var wanted needs
	if p.has("requirements.txt") {
		wanted.files = []string{"requirements.txt"}
	}
	if !p.hasDependencies() {
		wanted.packages, unmet = unmet, nil
	}
	m := p.manager(wanted)
	steps := append(m.install(wanted, needs{}, false), m.installLinters(unmet)...)
	for i := range steps {
		steps[i].Dir, steps[i].Optional = p.dir, true
	}
	return steps
}
