package python

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
)

// A pyproject is what dojo needs of a pyproject.toml. Of most tables it needs only the keys.
type pyproject struct {
	Project *struct {
		Extras map[string][]string `toml:"optional-dependencies"`
	} `toml:"project"`
	Groups map[string]ignored `toml:"dependency-groups"`
	Tool   struct {
		Poetry *struct {
			Extras map[string][]string `toml:"extras"`
			Groups map[string]ignored  `toml:"group"`
		} `toml:"poetry"`
		UV struct {
			Workspace *struct{} `toml:"workspace"`
		} `toml:"uv"`
	} `toml:"tool"`
}

// ignored takes a value of any type.
type ignored any

// A project is one folder of Python, with its own dependencies.
type project struct {
	survey *toolchain.Survey
	dir    string
	file   pyproject
	// jobs are those that run in the folder, tox's among them.
	jobs [][]script.Call
}

func newProject(s *toolchain.Survey, dir string) *project {
	p := &project{survey: s, dir: dir}
	_ = toml.Unmarshal([]byte(s.Text(dir, "pyproject.toml")), &p.file) // the installer will say what is wrong with it
	p.jobs = toxJobs(s, dir)
	for _, job := range s.Jobs {
		p.jobs = append(p.jobs, slices.DeleteFunc(slices.Clone(job), func(call script.Call) bool { return call.Dir != dir }))
	}
	return p
}

func (p *project) has(names ...string) bool { return p.survey.Has(p.dir, names...) }

func (p *project) installable() bool {
	return p.file.Project != nil || p.file.Tool.Poetry != nil || p.has("setup.py")
}

func (p *project) extras() []string {
	var names []string
	if p.file.Project != nil {
		names = slices.Sorted(maps.Keys(p.file.Project.Extras))
	}
	if p.file.Tool.Poetry != nil {
		names = append(names, slices.Sorted(maps.Keys(p.file.Tool.Poetry.Extras))...)
	}
	return names
}

func (p *project) groups() []string {
	names := slices.Sorted(maps.Keys(p.file.Groups))
	if p.file.Tool.Poetry != nil {
		names = append(names, slices.Sorted(maps.Keys(p.file.Tool.Poetry.Groups))...)
	}
	return names
}

// needs are what has to be installed beside a project.
type needs struct{ extras, groups, files, packages []string }

func (n *needs) add(more needs) {
	join := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	n.extras = join(n.extras, more.extras)
	n.groups = join(n.groups, more.groups)
	n.files = join(n.files, more.files)
	n.packages = join(n.packages, more.packages)
}

func (n needs) empty() bool { return len(n.extras)+len(n.groups)+len(n.files)+len(n.packages) == 0 }

// needsOf returns what the calls of a job install.
func (p *project) needsOf(job []script.Call) (n needs) {
	for _, call := range job {
		if tool := unwrap(call); strings.HasPrefix(tool.Program(), "pip") && tool.Has("install") {
			n.add(p.pipNeeds(tool))
		} else if call.Program() == "uv" || call.Program() == "poetry" {
			n.add(p.managerNeeds(call))
		}
	}
	return n
}

// packaging lists what CI installs in order to install or to report, and no test needs.
var packaging = []string{"pip", "uv", "poetry", "wheel", "build", "twine", "tox", "nox", "pre-commit", "codecov", "coveralls"}

func (p *project) pipNeeds(call script.Call) (n needs) {
	n.groups = among(call.Values("--group"), p.groups())
	values := call.Values("-r", "--requirement", "-c", "--constraint", "--group", "-i", "--index-url", "--extra-index-url",
		"-f", "--find-links", "--only-binary", "--no-binary", "--python", "--upgrade-strategy")
	for _, word := range call.Words[slices.Index(call.Words, "install")+1:] {
		file := strings.TrimPrefix(word, "-r")
		name := word[:strings.IndexAny(word+" ", "<>=!~[;@ ")]
		switch {
		case strings.HasSuffix(file, ".txt") && p.has(file) && !slices.Contains(call.Values("-c", "--constraint"), file):
			n.files = append(n.files, path.Clean(file))
		case strings.HasPrefix(word, ".["):
			n.extras = append(n.extras, strings.FieldsFunc(word[1:], func(r rune) bool { return strings.ContainsRune("[], ", r) })...)
		case strings.HasPrefix(word, "-") || strings.HasPrefix(word, ".") || strings.ContainsAny(word, "${}/*"):
		case !slices.Contains(values, word) && !slices.Contains(packaging, name) && !strings.HasPrefix(name, "tox-"):
			n.packages = append(n.packages, word)
		}
	}
	n.extras = slices.DeleteFunc(n.extras, func(extra string) bool { return strings.ContainsAny(extra, "${}") })
	return n
}

func (p *project) managerNeeds(call script.Call) needs {
	list := func(flags ...string) []string {
		return strings.Fields(strings.ReplaceAll(strings.Join(call.Values(flags...), " "), ",", " "))
	}
	n := needs{
		extras: among(list("--extra", "--extras", "-E"), p.extras()),
		groups: among(list("--group", "--only-group", "--with", "--only"), p.groups()),
	}
	if call.Has("--all-extras") {
		n.extras = p.extras()
	}
	if call.Has("--all-groups") {
		n.groups = p.groups()
	}
	return n
}

// among returns the names that are known.
func among(names, known []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(known, name) })
}

// requirementFiles are the usual names of those for one purpose, which % stands for.
var requirementFiles = []string{
	"requirements-%.txt", "requirements_%.txt", "%-requirements.txt", "%_requirements.txt",
	"requirements/%.txt", "%/requirements.txt",
}

// conventional returns what a project that declares no way to test itself is likely to need.
func (p *project) conventional() needs {
	// These two files cannot be read as data, but name an extra in few ways.
	older := p.survey.Text(p.dir, "setup.py") + p.survey.Text(p.dir, "setup.cfg")
	for _, names := range [][]string{{"test", "tests", "testing"}, {"dev", "develop"}} {
		n := needs{extras: among(names, p.extras()), groups: among(names, p.groups())}
		for _, name := range names {
			for _, form := range requirementFiles {
				if file := strings.ReplaceAll(form, "%", name); p.has(file) {
					n.files = append(n.files, file)
				}
			}
			for _, form := range []string{`"%":`, `'%':`, "\n% ="} {
				if strings.Contains(older, "extras_require") && strings.Contains(older, strings.ReplaceAll(form, "%", name)) {
					n.extras = append(n.extras, name)
				}
			}
		}
		if !n.empty() {
			return n
		}
	}
	return needs{}
}
