package javascript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func propose(s *toolchain.Survey) (steps []toolchain.Step) {
	var covered []string
	var projects []*project
	for _, dir := range s.Folders("package.json") {
		p := newProject(s, dir)
		own := p.steps()
		if len(own) == 0 || slices.ContainsFunc(projects, p.isMemberOf) {
			continue
		}
		if slices.ContainsFunc(projects, p.isTestedBy) {
			own = slices.DeleteFunc(own, func(step toolchain.Step) bool { return step.Kind != toolchain.Install })
		}
		covered, projects = append(covered, dir), append(projects, p)
		steps = append(steps, own...)
	}
	return append(steps, installsForLinters(s, covered)...)
}

// isMemberOf reports whether a workspace installs and tests the project. One with a lock file of its own stands apart.
func (p *project) isMemberOf(outer *project) bool {
	locked := p.survey.Has(p.dir, "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb")
	return toolchain.Within(p.dir, outer.dir) && (outer.isWorkspace() && !locked || p.survey.Has(outer.dir, "lerna.json"))
}

// isTestedBy reports whether the test script of another project runs tests in this one's folder.
func (p *project) isTestedBy(outer *project) bool {
	runsHere := func(call script.Call) bool { return call.Dir == p.dir && runnerOf(call) != "" }
	return slices.ContainsFunc(outer.calls(outer.tests()[0]), runsHere)
}

// installsForLinters returns the steps that install the packages which have a linter and no tests.
func installsForLinters(s *toolchain.Survey, covered []string) (steps []toolchain.Step) {
	var linted []string
	for _, linter := range linters() {
		for _, lint := range linter.Find(s) {
			linted = append(linted, lint.Dir)
		}
	}
	for _, dir := range s.Folders("package.json") {
		p := newProject(s, dir)
		installs := func(inner string) bool { return inner == dir || p.isWorkspace() && toolchain.Within(inner, dir) }
		isCovered := slices.ContainsFunc(covered, func(outer string) bool { return toolchain.Within(dir, outer) })
		install := p.install()
		if len(install) > 0 && !isCovered && slices.ContainsFunc(linted, installs) {
			covered = append(covered, dir)
			steps = append(steps, toolchain.Step{Kind: toolchain.Install, Dir: dir, Command: install[0], Otherwise: install[1:], Optional: true})
		}
	}
	return steps
}

// A project is a package, or a workspace of them.
type project struct {
	survey   *toolchain.Survey
	dir      string
	manifest manifest
	// manager is the name of its package manager, and launcher the command that starts that.
	manager, launcher string
	// pinned, if set, starts the version that the project asks for, in case the installed one will not do.
	pinned string
	// declared names the scripts that its jobs run, in their order.
	declared []string
}

func newProject(s *toolchain.Survey, dir string) *project {
	p := &project{survey: s, dir: dir, manifest: readManifest(s.Files, dir)}
	pinned, _, _ := strings.Cut(p.manifest.PackageManager, "+")
	p.manager, _, _ = strings.Cut(pinned, "@")
	switch {
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, p.manager):
	case s.Has(dir, "pnpm-lock.yaml", "pnpm-workspace.yaml"):
		p.manager, pinned = "pnpm", ""
	case s.Has(dir, "yarn.lock"):
		p.manager, pinned = "yarn", ""
	case s.Has(dir, "bun.lock", "bun.lockb"):
		p.manager, pinned = "bun", ""
	default:
		p.manager, pinned = "npm", ""
	}
	p.launcher = p.manager
	// The registry has every package manager but the later versions of Yarn.
	if p.manager != "npm" && s.Env.Has("npx") && !s.Has(dir, ".yarnrc.yml") {
		fetched := "npx --yes " + script.Quote(cmp.Or(pinned, p.manager))
		if !s.Env.Has(p.manager) {
			p.launcher = fetched
		} else if pinned != "" {
			p.pinned = fetched
		}
	}
	for _, call := range s.Declared(dir) {
		if name, _ := scriptOf(call); p.has(name) {
			p.declared = append(p.declared, name)
		}
	}
	return p
}

// has reports whether there is a script of some name. `npm init` writes one for tests that only complains.
func (p *project) has(name string) bool {
	text := p.manifest.Scripts[name]
	return text != "" && !strings.Contains(text, "no test specified")
}

func (p *project) run(name string) string {
	if name == "test" && p.manager != "bun" {
		return p.launcher + " test"
	}
	return p.launcher + " run " + script.Quote(name)
}

var (
	testScript  = lazy.New(`^(test|unit|ci[:-]test)`)
	buildScript = lazy.New(`^(build|compile|bundle)`)
	checkScript = lazy.New(`(?i)lint|check|type|tsc`)
	// otherScript matches scripts that need a browser or a service, never end, or are about the site.
	otherScript = lazy.New(`(?i)e2e|browser|watch|bench|perf|docs|site|fix|jsr|deno|bun`)
)

func (p *project) steps() []toolchain.Step {
	tests := p.tests()
	if len(tests) == 0 {
		return nil
	}
	var steps []toolchain.Step
	if install := p.install(); len(install) > 0 {
		steps = append(steps, toolchain.Step{Kind: toolchain.Install, Command: install[0], Otherwise: install[1:]})
	}
	steps = append(steps, toolchain.Step{Kind: toolchain.Test, Command: tests[0], Otherwise: tests[1:]})

	// Nothing is added that an earlier step runs anyway.
	done := p.calls(tests[0])
	add := func(kind toolchain.Kind, command string) {
		calls := p.calls(command)
		isNew := func(call script.Call) bool {
			return !slices.ContainsFunc(done, func(old script.Call) bool { return slices.Equal(old.Words, call.Words) })
		}
		repeats := len(calls) > 0 && !slices.ContainsFunc(calls, isNew)
		runsTests := slices.ContainsFunc(calls, func(call script.Call) bool { return runnerOf(call) != "" })
		if !repeats && !runsTests && !slices.ContainsFunc(calls, toolchain.Rewrites) {
			done = append(done, calls...)
			steps = append(steps, toolchain.Step{Kind: kind, Command: command, Optional: true})
		}
	}
	builds := p.declaredLike(buildScript)
	if len(builds) == 0 && p.isWorkspace() && p.has("build") {
		builds = []string{"build"} // its packages import each other's builds
	}
	for _, name := range builds {
		add(toolchain.Build, p.run(name))
	}
	for _, name := range p.checks() {
		add(toolchain.Check, p.run(name))
	}
	for _, call := range p.survey.Declared(p.dir) {
		tool := unwrap(call)
		launched := call.Program() != tool.Program()
		if launched && tool.Literal() && slices.Contains([]string{"tsc", "eslint"}, tool.Program()) {
			add(toolchain.Check, "npx --no "+tool.String())
		}
	}
	for i, step := range steps {
		steps[i].Dir = p.dir
		if rest, ok := strings.CutPrefix(step.Command, p.launcher+" "); ok && p.pinned != "" {
			steps[i].Otherwise = slices.Concat([]string{p.pinned + " " + rest}, step.Otherwise)
		}
	}
	return steps
}

func (p *project) calls(command string) []script.Call {
	return script.Parse(p.dir, command).Follow(p.survey.Files, expand).Calls
}

func (p *project) declaredLike(kind *lazy.Regexp) (names []string) {
	for _, name := range p.declared {
		if kind.MatchString(name) && !otherScript.MatchString(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (p *project) checks() []string {
	names := p.declaredLike(checkScript)
	for _, name := range []string{"lint", "typecheck", "type-check", "check-types", "test:types"} {
		if p.has(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, buildScript.MatchString)
}

func (p *project) isWorkspace() bool {
	return len(p.manifest.Workspaces) > 0 || strings.Contains(p.survey.Text(p.dir, "pnpm-workspace.yaml"), "packages:")
}

// tests returns the commands that may run the tests, the likeliest first.
func (p *project) tests() (commands []string) {
	for _, name := range slices.Concat([]string{"test"}, p.declaredLike(testScript), []string{"test:unit"}) {
		if p.has(name) && !checkScript.MatchString(name) && !slices.Contains(commands, p.run(name)) {
			commands = append(commands, p.run(name))
		}
	}
	tested := func(dir string) bool {
		return dir != p.dir && toolchain.Within(dir, p.dir) && readManifest(p.survey.Files, dir).Scripts["test"] != ""
	}
	if len(commands) > 0 || !p.isWorkspace() || !slices.ContainsFunc(p.survey.Folders("package.json"), tested) {
		return commands
	}
	each := map[string]string{
		"npm": "test --workspaces --if-present", "pnpm": "-r test", "yarn": "workspaces run test", "bun": "run --filter '*' test",
	}
	if p.survey.Has(p.dir, ".yarnrc.yml") {
		each["yarn"] = "workspaces foreach -A run test"
	}
	return []string{p.launcher + " " + each[p.manager]}
}

// install returns the commands that may install the dependencies, the strictest first.
func (p *project) install() []string {
	has := func(names ...string) bool { return p.survey.Has(p.dir, names...) }
	switch {
	case p.manager == "yarn" && has(".yarnrc.yml"):
		return []string{p.launcher + " install --immutable"}
	case p.manager != "npm" && has("pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"):
		return []string{p.launcher + " install --frozen-lockfile"}
	case p.manager != "npm":
		return []string{p.launcher + " install"}
	case has("package-lock.json", "npm-shrinkwrap.json"):
		return []string{"npm ci", "npm install --no-save"}
	case len(p.manifest.Dependencies)+len(p.manifest.DevDependencies) > 0 || p.isWorkspace():
		return []string{"npm install --no-package-lock", "npm install --no-package-lock --legacy-peer-deps"}
	}
	return nil
}
