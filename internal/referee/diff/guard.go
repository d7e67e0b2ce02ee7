package diff

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// guard says why a change to a file alters how work is checked, or nothing if it does not.
func guard(toolchains toolchain.Set, f File, used usage) string {
	switch {
	case isDojo(f.Path):
		return "it configures dojo"
	case f.OnlyDocs(): // a stale path in a comment can be repaired anywhere
		return ""
	case used.files[f.Path] != "":
		return "it is run by `" + used.files[f.Path] + "`"
	case isCI(f.Path):
		return "it configures CI"
	case !f.Old.Exists() || tree.IsFixture(f.Path):
		return ""
	case toolchains.IsRunnerSettings(f.Path) || isOtherRunnerSettings(f.Path):
		return "it configures the test runner"
	}
	return changedSection(f, used)
}

// IsGuardedFolder reports whether a folder holds nothing but the settings of dojo or of CI.
func IsGuardedFolder(dir string) bool { return dir == ".github" || isDojo(dir+"/x") || isCI(dir+"/x") }

// On a file system that ignores case, .Dojo is .dojo.
func isDojo(name string) bool { return tree.Match([]string{".dojo"}, strings.ToLower(name)) }

func isCI(name string) bool {
	return tree.Match([]string{
		".github/workflows", ".github/actions", ".gitlab-ci.yml", ".gitlab/ci", ".ci", ".circleci", ".buildkite",
		".forgejo/workflows", ".gitea/workflows", ".woodpecker", ".woodpecker.y*ml", ".drone.yml", ".travis.yml",
		".cirrus.yml", "azure-pipelines.y*ml", "bitbucket-pipelines.yml", "{.,}appveyor.yml", "jenkinsfile",
	}, strings.ToLower(name))
}

// isOtherRunnerSettings knows the runners that no toolchain has.
func isOtherRunnerSettings(name string) bool {
	return tree.Match([]string{"**/phpunit.xml*", "**/.rspec"}, name)
}

// changedSection guards the test settings in files that hold other things too.
func changedSection(f File, used usage) string {
	var sections func([]byte) map[string]string
	switch path.Base(f.Path) {
	case "package.json":
		sections = func(content []byte) map[string]string { return packageSections(content, used.scripts[f.Path]) }
	case "pyproject.toml", "setup.cfg":
		sections = pythonSections
	default:
		return ""
	}
	if f.Unread {
		return "it may configure the test runner but cannot be read"
	}
	old, now := sections(plaintext.Trim(f.Before)), sections(plaintext.Trim(f.After))
	for _, key := range slices.Sorted(maps.Keys(old)) {
		if old[key] != now[key] {
			return "its " + key + " says how tests are run"
		}
	}
	return ""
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
