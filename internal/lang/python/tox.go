package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A toxEnv is one environment of tox.
type toxEnv struct {
	Deps   []string `toml:"deps"`
	Extras []string `toml:"extras"`
	Groups []string `toml:"dependency_groups"`
	// An argument is a string, or a table that tox replaces.
	Commands [][]ignored `toml:"commands"`

	lines []string // the commands of an INI file
}

type toxSettings struct {
	Base toxEnv            `toml:"env_run_base"`
	Envs map[string]toxEnv `toml:"env"`
	INI  string            `toml:"legacy_tox_ini"`
}

// toxJobs returns each environment of tox as a job that installs with pip and then runs its commands. The default one is first.
func toxJobs(s *toolchain.Survey, dir string) (jobs [][]script.Call) {
	var file struct {
		Tool struct {
			Tox toxSettings `toml:"tox"`
		} `toml:"tool"`
	}
	// What cannot be read is not declared.
	_ = toml.Unmarshal([]byte(s.Text(dir, "pyproject.toml")), &file)
	settings := file.Tool.Tox
	_ = toml.Unmarshal([]byte(s.Text(dir, "tox.toml")), &settings)

	envs := readToxINI(s.Text(dir, "tox.ini") + "\n" + settings.INI)
	maps.Copy(envs, settings.Envs)
	if len(settings.Base.Commands) > 0 {
		envs[""] = settings.Base
	}
	for _, name := range slices.Sorted(maps.Keys(envs)) {
		jobs = append(jobs, envs[name].job(dir))
	}
	return jobs
}

var (
	posargs = lazy.New(`\{posargs:?([^{}]*)\}|\[\]`)
	// A line for some environments only begins with their names.
	conditional = lazy.New(`^[\w!,{}.-]+: `)
)

func (e toxEnv) job(dir string) []script.Call {
	install := []string{"pip", "install"}
	for _, dep := range e.Deps {
		if strings.HasPrefix(dep, "-") {
			install = append(install, strings.Fields(dep)...)
		} else {
			install = append(install, dep)
		}
	}
	for _, extra := range e.Extras {
		install = append(install, ".["+extra+"]")
	}
	for _, group := range e.Groups {
		install = append(install, "--group", group)
	}
	job := []script.Call{{Dir: dir, Words: install}}

	plain := strings.NewReplacer("{envpython}", "python", "{env_python}", "python", "{toxinidir}/", "", "{tox_root}/", "")
	for _, line := range e.lines {
		job = append(job, script.Parse(dir, posargs.ReplaceAllString(plain.Replace(line), "$1")).Calls...)
	}
	for _, command := range e.Commands {
		var words []string
		for _, argument := range command {
			if word, ok := argument.(string); ok && !posargs.MatchString(word) {
				words = append(words, plain.Replace(word))
			}
		}
		if len(words) > 0 {
			job = append(job, script.Call{Dir: dir, Words: words})
		}
	}
	return job
}

// readToxINI returns the sections [testenv], as "", and [testenv:NAME].
func readToxINI(text string) map[string]toxEnv {
	values := map[string]map[string][]string{}
	var section map[string][]string
	var key string
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)) {
		value, _, _ := strings.Cut(strings.TrimSpace(line), " #")
		switch {
		case value == "" || value[0] == '#' || value[0] == ';':
			continue
		case line[0] == '[':
			section = map[string][]string{}
			if name, ok := strings.CutPrefix(strings.Trim(value, "[]"), "testenv"); ok {
				values[strings.TrimPrefix(name, ":")] = section
			}
			continue
		case line[0] != ' ' && line[0] != '\t':
			key, value, _ = strings.Cut(value, "=")
			key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		}
		if section != nil && value != "" && !conditional.MatchString(value) {
			section[key] = append(section[key], value)
		}
	}
	envs := map[string]toxEnv{}
	for name, section := range values {
		list := func(key string) []string {
			return strings.Fields(strings.ReplaceAll(strings.Join(section[key], ","), ",", " "))
		}
		envs[name] = toxEnv{Deps: section["deps"], Extras: list("extras"), Groups: list("dependency_groups"), lines: section["commands"]}
	}
	return envs
}
