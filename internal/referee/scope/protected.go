package scope

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// protection says why a change alters how work is checked, or nothing if it does not.
func protection(ctx context.Context, c *referee.Case, change git.Change, used usage) (string, error) {
	name := change.New.Path
	var guard string
	switch {
	case isDojo(name):
		return "it configures dojo", nil
	case used.files[name] != "":
		guard = "it is run by `" + used.files[name] + "`"
	case isCI(name):
		guard = "it configures CI"
	case !change.Old.Exists() || tree.IsFixture(name):
		return "", nil
	case c.Toolchains.IsRunnerSettings(name) || isOtherRunnerSettings(name):
		guard = "it configures the test runner"
	default:
		return changedSection(ctx, c, change, used)
	}
	// A stale path in a comment can be repaired anywhere.
	if docs, err := c.OnlyDocs(ctx, change); docs || err != nil {
		return "", err
	}
	return guard, nil
}

// On a file system that ignores case, .Dojo is .dojo.
func isDojo(name string) bool { return tree.Match([]string{".dojo"}, strings.ToLower(name)) }

func isCI(name string) bool {
	return tree.Match([]string{
		".github/workflows", ".github/actions", ".gitlab-ci.yml", ".gitlab/ci", ".ci", ".circleci", ".buildkite",
		".forgejo/workflows", ".gitea/workflows", ".woodpecker", ".woodpecker.y*ml", ".drone.yml", ".travis.yml",
		".cirrus.yml", "azure-pipelines.y*ml", "bitbucket-pipelines.yml", "{.,}appveyor.yml", "jenkinsfile",
	}, strings.ToLower(name))
}

func isGuide(name string) bool {
	return tree.Match([]string{
		"**/{agents,claude,gemini}.md", ".claude", ".cursor", ".{cursor,windsurf,cline}rules",
		".github/copilot-instructions.md",
	}, strings.ToLower(name))
}

// isOtherRunnerSettings knows the runners that no toolchain has.
func isOtherRunnerSettings(name string) bool {
	return tree.Match([]string{"**/phpunit.xml*", "**/.rspec"}, name)
}

// changedSection guards the test settings in files that hold other things too.
func changedSection(ctx context.Context, c *referee.Case, change git.Change, used usage) (string, error) {
	name := change.New.Path
	var sections func([]byte) map[string]string
	switch path.Base(name) {
	case "package.json":
		sections = func(content []byte) map[string]string { return packageSections(content, used.scripts[name]) }
	case "pyproject.toml", "setup.cfg":
		sections = pythonSections
	default:
		return "", nil
	}
	before, after, err := c.Contents(ctx, change)
	if tree.Unreadable(err) {
		return "it may configure the test runner but cannot be read", nil
	} else if err != nil {
		return "", err
	}
	old, now := sections(plaintext.Trim(before)), sections(plaintext.Trim(after))
	for _, key := range slices.Sorted(maps.Keys(old)) {
		if old[key] != now[key] {
			return "its " + key + " says how tests are run", nil
		}
	}
	return "", nil
}

// packageSections includes a script that the commands run even while it is
// absent, if it is one that the package manager would call around another.
func packageSections(content []byte, run []string) map[string]string {
	sections := map[string]string{}
	var manifest map[string]json.RawMessage
	_ = json.Unmarshal(content, &manifest) // a broken manifest has no sections, which is a change
	for _, runner := range []string{"jest", "mocha", "ava", "vitest", "nyc", "c8"} {
		if settings, ok := manifest[runner]; ok {
			sections[`"`+runner+`" section`] = strings.Join(strings.Fields(string(settings)), "")
		}
	}
	scripts := packageScripts(content)
	for name, script := range scripts {
		if name == "test" || strings.HasPrefix(name, "test:") || slices.Contains(run, name) {
			for _, name := range []string{"pre" + name, "post" + name} {
				sections[`"`+name+`" script`] = scripts[name]
			}
			sections[`"`+name+`" script`] = script
		}
	}
	return sections
}

func packageScripts(content []byte) map[string]string {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	_ = json.Unmarshal(content, &manifest) // a broken manifest has no scripts
	return manifest.Scripts
}

var (
	tableHeader = lazy.New(`^\[+([\w.:"-]+)\]+\s*(#.*)?$`)
	runnerTable = lazy.New(`^(tool[.:](pytest|tox)|tox:|testenv)`)
)

func pythonSections(content []byte) map[string]string {
	sections := map[string]string{}
	var table string
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		if header := tableHeader.FindStringSubmatch(line); header != nil {
			table = header[1]
		} else if runnerTable.MatchString(table) && line != "" && line[0] != '#' {
			sections["["+table+"] section"] += line + "\n"
		}
	}
	return sections
}
