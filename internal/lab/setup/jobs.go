package setup

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// declaredJobs returns what a repository's CI and its makefile run in order to check it.
func declaredJobs(files *script.Files) (jobs [][]script.Call) {
	var scripts []script.Script
	for _, file := range files.Files() {
		isWorkflow := tree.Match([]string{".{github,gitea,forgejo}/workflows/*.y{a,}ml"}, file.Path)
		if isWorkflow && !shipping.MatchString(path.Base(file.Path)) {
			scripts = append(scripts, githubJobs(files.Text(file.Path))...)
		}
	}
	scripts = append(scripts, gitlabJobs(files.Text(".gitlab-ci.yml"))...)
	makefile := script.ReadMakefile(files, ".")
	for _, target := range []string{"test", "tests", "check", "lint", "vet", "typecheck"} {
		scripts = append(scripts, makefile.Script(target))
	}
	for _, s := range scripts {
		if calls := s.Follow(files).Calls; len(calls) > 0 {
			jobs = append(jobs, calls)
		}
	}
	return jobs
}

var (
	// shipping matches the names of workflows and jobs that do something other than check a change.
	shipping   = lazy.New(`(?i)release|publish|deploy|pages|docs|bench|fuzz|codeql|stale|update|nightly`)
	expression = lazy.New(`\$\{\{.*?\}\}`)
)

type githubDefaults struct {
	Run struct {
		Dir string `yaml:"working-directory"`
	}
}

type githubWorkflow struct {
	Defaults githubDefaults
	Jobs     map[string]struct {
		Defaults githubDefaults
		MayFail  string `yaml:"continue-on-error"`
		Steps    []struct {
			Run, Uses string
			With      struct{ Path, Repository string }
			Dir       string `yaml:"working-directory"`
			MayFail   string `yaml:"continue-on-error"`
		}
	}
}

func githubJobs(text string) (jobs []script.Script) {
	var workflow githubWorkflow
	_ = yaml.Unmarshal([]byte(text), &workflow) // as much as can be read is declared
	for _, name := range slices.Sorted(maps.Keys(workflow.Jobs)) {
		job := workflow.Jobs[name]
		if shipping.MatchString(name) || job.MayFail == "true" {
			continue
		}
		var whole script.Script
		root := "."
		for _, step := range job.Steps {
			if strings.HasPrefix(step.Uses, "actions/checkout@") && step.With.Repository == "" {
				root = path.Clean(step.With.Path)
			}
			dir := "."
			for _, given := range []string{workflow.Defaults.Run.Dir, job.Defaults.Run.Dir, step.Dir} {
				if given != "" {
					dir = path.Clean(given)
				}
			}
			if dir, err := filepath.Rel(root, dir); err == nil && step.MayFail != "true" {
				whole.Append(script.Parse(dir, expression.ReplaceAllString(step.Run, "$${unknown}")))
			}
		}
		jobs = append(jobs, whole)
	}
	return jobs
}

func gitlabJobs(text string) (jobs []script.Script) {
	var file map[string]yaml.Node
	_ = yaml.Unmarshal([]byte(text), &file) // as much as can be read is declared
	for _, name := range slices.Sorted(maps.Keys(file)) {
		var job struct {
			Before []string `yaml:"before_script"`
			Script []string
		}
		node := file[name]
		if node.Decode(&job) == nil && !shipping.MatchString(name) {
			jobs = append(jobs, script.Parse(".", strings.Join(slices.Concat(job.Before, job.Script), "\n")))
		}
	}
	return jobs
}
