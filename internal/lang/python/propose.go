package python

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func propose(s *toolchain.Survey) (steps []toolchain.Step) {
	dirs := s.Folders("pyproject.toml", "setup.py", "requirements.txt")
	// A file at the top that only configures tools does not make one project of those below it.
	top := newProject(s, ".")
	topInstalls := top.installable() || top.file.Tool.UV.Workspace != nil || top.has("requirements.txt")
	if len(dirs) > 1 && !topInstalls {
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == "." })
	}
	for _, dir := range toolchain.Outermost(dirs) {
		steps = append(steps, newProject(s, dir).steps()...)
	}
	if !slices.ContainsFunc(steps, func(step toolchain.Step) bool { return step.Kind == toolchain.Test }) {
		if own := top.steps(); len(own) > 0 {
			return own
		}
	}
	return steps
}

func (p *project) steps() []toolchain.Step {
	tests := p.survey.Under(p.dir, isTestFile)
	if len(tests) == 0 {
		return p.lintSteps()
	}
	test, wanted := p.test(tests)
	if wanted.empty() {
		wanted = p.conventional()
	}
	if p.has("requirements.txt") {
		wanted.add(needs{files: []string{"requirements.txt"}})
	}
	checks, forChecks := p.checks()

	m := p.manager(wanted)
	steps := m.install(wanted, forChecks, test.Program() == "pytest")
	steps = append(steps, m.installLinters(p.unmetLinters(forChecks))...)
	steps = append(steps, toolchain.Step{Kind: toolchain.Test, Command: m.run(test)})
	for _, check := range checks {
		steps = append(steps, toolchain.Step{Kind: toolchain.Check, Command: m.run(check), Optional: true})
	}
	for i := range steps {
		steps[i].Dir = p.dir
	}
	return steps
}

// test returns the call of the runner, and what the job that declares it installs.
func (p *project) test(files []string) (script.Call, needs) {
	for _, job := range p.jobs {
		for _, call := range job {
			switch tool := unwrap(call); {
			case (tool.Program() == "unittest" || isDjangoTest(tool)) && tool.Literal():
				return tool, p.needsOf(job)
			case tool.Program() == "pytest":
				// Its flags are mostly for CI's reports. Its paths say where the tests are.
				return script.Call{Words: append([]string{"pytest"}, p.testPaths(tool)...)}, p.needsOf(job)
			}
		}
	}
	if p.has("manage.py") && !p.mentionsPytest() {
		return script.Call{Words: []string{"manage.py", "test"}}, needs{}
	}
	atTop := path.Dir(files[0]) == p.dir
	if atTop && !p.installable() && strings.Contains(p.survey.Files.Text(files[0]), "unittest") {
		return script.Call{Words: []string{"unittest"}}, needs{}
	}
	return script.Call{Words: []string{"pytest"}}, needs{}
}

// pytestSwitch matches the usual flags that take no value. Any other may, since plugins add their own.
var pytestSwitch = lazy.New(`^(-[vqsxl]+|-[rnW].+|--(verbose|quiet|exitfirst|showlocals|strict.*|no-.*|disable-.*|cov-(branch|append)))$`)

// testPaths returns the arguments of a call of pytest that hold tests, and are not the value of a flag.
func (p *project) testPaths(pytest script.Call) (paths []string) {
	for i, word := range pytest.Words[1:] {
		before := pytest.Words[i]
		isValue := strings.HasPrefix(before, "-") && !strings.Contains(before, "=") && !pytestSwitch.MatchString(before)
		if !isValue && len(p.survey.Under(path.Join(p.dir, word), isTestFile)) > 0 {
			paths = append(paths, word)
		}
	}
	return paths
}

// mentionsPytest reports whether the project installs or configures pytest.
func (p *project) mentionsPytest() bool {
	names := slices.Concat(p.conventional().files, []string{"requirements.txt", "pyproject.toml", "setup.cfg", "tox.ini"})
	mentions := func(name string) bool { return strings.Contains(p.survey.Text(p.dir, name), "pytest") }
	return p.has("pytest.ini", "conftest.py") || slices.ContainsFunc(names, mentions)
}

// checks returns the first declared call of each linter and type checker, and what their jobs install.
func (p *project) checks() (checks []script.Call, wanted needs) {
	seen := map[string]bool{}
	for _, job := range p.jobs {
		for _, call := range job {
			tool := unwrap(call)
			name := checker(tool)
			if name == "" || seen[name] || !tool.Literal() || toolchain.Rewrites(tool) {
				continue
			}
			seen[name] = true
			checks = append(checks, tool)
			wanted.add(p.needsOf(job))
			wanted.add(needs{packages: []string{tool.Program()}})
		}
	}
	return checks, wanted
}

// checker names the check that a call makes, or returns "".
func checker(call script.Call) string {
	program := call.Program()
	onlyLooks := call.Has("--check", "--check-only")
	switch {
	case program == "ruff" && call.Has("format") && onlyLooks:
		return "ruff format"
	case program == "ruff" && !call.Has("format"), (program == "black" || program == "isort") && onlyLooks:
		return program
	case slices.Contains([]string{"mypy", "pyright", "flake8", "pylint"}, program):
		return program
	}
	return ""
}

// A manager installs a project in a virtualenv inside each checkout. The user's
// own may hold an editable install, which would test their working tree instead.
type manager struct {
	*project
	// name is uv, poetry or pip, or "" if there is nothing to install.
	name string
}

func (p *project) manager(wanted needs) manager {
	switch {
	case p.has("uv.lock") && (p.survey.Env.Has("uv") || p.file.Tool.UV.Workspace != nil):
		return manager{p, "uv"}
	case p.has("poetry.lock") || p.file.Tool.Poetry != nil:
		return manager{p, "poetry"}
	case p.installable() || !wanted.empty():
		return manager{p, "pip"}
	}
	return manager{p, ""}
}

func (m manager) run(tool script.Call) string {
	arguments := "-m " + tool.String()
	if isDjangoTest(tool) {
		arguments = tool.String()
	}
	switch m.name {
	case "uv":
		return "uv run --no-sync python " + arguments
	case "":
		return "python3 " + arguments
	}
	return ".venv/bin/python " + arguments
}

func (m manager) install(wanted, forChecks needs, pytest bool) []toolchain.Step {
	step := func(command string) toolchain.Step { return toolchain.Step{Kind: toolchain.Install, Command: command} }
	all := wanted
	all.add(forChecks)
	var steps []toolchain.Step
	switch m.name {
	case "":
		return nil
	case "pip":
		venv := "python3 -m venv .venv"
		if len(all.groups) > 0 {
			venv = "python3 -m venv --upgrade-deps .venv" // groups came with pip 25.1
		}
		if pytest {
			wanted.add(needs{packages: []string{"pytest"}})
		}
		steps = append(steps, step(venv), step(m.pip(wanted, m.installable())))
		if !forChecks.empty() {
			checkers := step(m.pip(forChecks, len(forChecks.extras) > 0))
			checkers.Optional = true
			steps = append(steps, checkers)
		}
		return steps
	}
	locked := step(m.locked(all))
	if lean := m.locked(wanted); lean != locked.Command {
		locked.Otherwise = []string{lean}
	}
	steps = append(steps, locked)
	if pytest && m.name == "uv" && !strings.Contains(m.survey.Text(m.dir, "uv.lock"), `name = "pytest"`) {
		steps = append(steps, step(script.Call{Words: append([]string{"uv", "pip", "install", "pytest"}, wanted.packages...)}.String()))
	}
	return steps
}

func (m manager) pip(n needs, project bool) string {
	words := append([]string{".venv/bin/pip", "install", "-q"}, n.packages...)
	words = flagged(flagged(words, "-r", n.files), "--group", n.groups)
	if project && len(n.extras) > 0 {
		words = append(words, "-e", ".["+strings.Join(n.extras, ",")+"]")
	} else if project {
		words = append(words, "-e", ".")
	}
	return script.Call{Words: words}.String()
}

// locked returns the command that installs from a lock file.
func (m manager) locked(n needs) string {
	n.extras = among(n.extras, m.extras())
	if m.name == "poetry" {
		words := flagged(flagged([]string{"poetry", "install"}, "--extras", n.extras), "--with", n.groups)
		return "POETRY_VIRTUALENVS_IN_PROJECT=true " + script.Call{Words: words}.String()
	}
	words := []string{"uv", "sync", "--frozen"}
	if m.file.Tool.UV.Workspace != nil {
		words = append(words, "--all-packages")
	}
	return script.Call{Words: flagged(flagged(words, "--extra", n.extras), "--group", n.groups)}.String()
}

func flagged(words []string, flag string, values []string) []string {
	for _, value := range values {
		words = append(words, flag, value)
	}
	return words
}
