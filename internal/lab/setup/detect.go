// Package setup proposes a repository's verify commands, and proves that they
// test a checkout's own code.
package setup

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// Detect returns the install and test commands of the toolchains that it recognises at the root of a tree.
func Detect(ctx context.Context, t *tree.Tree) (config.Verify, error) {
	p := &project{Tree: t}
	for _, toolchain := range []func(context.Context){p.golang, p.node, p.python, p.rust, p.java} {
		toolchain(ctx)
	}
	if len(p.verify.Commands) == 0 && makeTest.MatchString(p.text(ctx, "Makefile")) {
		p.add("make test")
	}
	return p.verify, p.err
}

var makeTest = lazy.New(`(?m)^test\s*:`)

type project struct {
	*tree.Tree
	verify config.Verify
	err    error
}

func (p *project) add(command string, setup ...string) {
	p.verify.Setup = append(p.verify.Setup, setup...)
	p.verify.Commands = append(p.verify.Commands, command)
}

// text is empty for a file that is absent.
func (p *project) text(ctx context.Context, name string) string {
	content, err := p.ReadText(ctx, name)
	if err != nil && !tree.Unreadable(err) {
		p.err = err
	}
	return string(content)
}

func (p *project) golang(context.Context) {
	if p.Has("go.mod") {
		p.add("go test ./...")
	}
}

func (p *project) rust(context.Context) {
	if p.Has("Cargo.toml") {
		p.add("cargo test --workspace")
	}
}

func (p *project) java(context.Context) {
	switch {
	case p.Has("pom.xml") && p.Has("mvnw"):
		p.add("./mvnw -B test")
	case p.Has("pom.xml"):
		p.add("mvn -B test")
	case p.Has("gradlew"):
		p.add("./gradlew --no-daemon test")
	case p.Has("build.gradle") || p.Has("build.gradle.kts"):
		p.add("gradle --no-daemon test")
	}
}

func (p *project) node(ctx context.Context) {
	var manifest struct {
		Scripts, Dependencies, DevDependencies map[string]string
	}
	if json.Unmarshal([]byte(p.text(ctx, "package.json")), &manifest) != nil {
		return
	}
	// `npm init` writes a test script that only complains.
	if script := manifest.Scripts["test"]; script == "" || strings.Contains(script, "no test specified") {
		return
	}
	switch {
	case p.Has("pnpm-lock.yaml"):
		p.add("pnpm test", "pnpm install --frozen-lockfile")
	case p.Has("yarn.lock") && p.Has(".yarnrc.yml"):
		p.add("yarn test", "yarn install --immutable")
	case p.Has("yarn.lock"):
		p.add("yarn test", "yarn install --frozen-lockfile")
	case p.Has("bun.lock") || p.Has("bun.lockb"):
		p.add("bun run test", "bun install --frozen-lockfile")
	case p.Has("package-lock.json") || p.Has("npm-shrinkwrap.json"):
		p.add("npm test", "npm ci")
	case len(manifest.Dependencies)+len(manifest.DevDependencies) > 0:
		p.add("npm test", "npm install --no-package-lock")
	default:
		p.add("npm test")
	}
}

// python makes a virtualenv inside each checkout. The user's own may hold an
// editable install, which would test their working tree instead.
func (p *project) python(ctx context.Context) {
	first := slices.IndexFunc(p.Files(), func(f tree.File) bool {
		base := path.Base(f.Path)
		isTest := strings.HasPrefix(base, "test_") && path.Ext(base) == ".py" || strings.HasSuffix(base, "_test.py")
		return isTest && !tree.IsFixture(f.Path)
	})
	if first < 0 {
		return
	}
	var install []string
	for _, name := range []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"} {
		if p.Has(name) {
			install = append(install, "-r "+name)
		}
	}
	pyproject := p.text(ctx, "pyproject.toml")
	if p.Has("setup.py") || strings.Contains(pyproject, "[project]") {
		install = append(install, "-e .")
	}
	const poetry = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry "
	switch test := p.Files()[first].Path; {
	case p.Has("uv.lock"):
		p.add("uv run --frozen pytest", "uv sync --frozen")
	case p.Has("poetry.lock"):
		p.add(".venv/bin/python -m pytest", poetry+"install")
	case len(install) > 0:
		pipInstall := ".venv/bin/pip install -q pytest " + strings.Join(install, " ")
		p.add(".venv/bin/python -m pytest", "python3 -m venv .venv", pipInstall)
	case path.Dir(test) == "." && strings.Contains(p.text(ctx, test), "unittest"):
		p.add("python3 -m unittest")
	default:
		p.add("python3 -m pytest")
	}
}
