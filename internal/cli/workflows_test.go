package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/repo/forge/forgetest"
	"github.com/dojo/dojo/internal/work/task"
)

// runWorkflow runs the named steps of an example as GitHub's runner would, in a new checkout, and returns their worst exit code.
func (u *user) runWorkflow(example, clone string, env ...string) (exit int, output string) {
	u.t.Helper()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct{ Name, If, Run string }
		}
	}
	text, err := os.ReadFile(filepath.Join("../../docs/examples", example))
	if err == nil {
		err = yaml.Unmarshal(text, &workflow)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	u.sh("rm -rf ../project && git clone -q " + clone + " ../project")
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.Name == "" || exit != 0 && step.If == "" {
				continue
			}
			cmd := u.command("bash", "-e", "-c", step.Run)
			cmd.Dir, cmd.Env = filepath.Join(u.dir, "project"), slices.Concat(u.env, env)
			said, _ := cmd.CombinedOutput()
			exit, output = max(exit, cmd.ProcessState.ExitCode()), output+string(said)
		}
	}
	return exit, output
}

func TestTheNightlyWorkflowRemembersItsWork(t *testing.T) {
	c := newContributor(t, forgetest.StartGitHub(t), false, map[string]string{"README.md": "[Guide](old.md)\n", "old.md": "# Guide\n\nWords.\n"})
	c.sh("git mv old.md new.md && git commit -qm Move && git push -q")
	night := func(want int) []task.Task {
		t.Helper()
		if exit, said := c.runWorkflow("github-actions.yml", c.forge.URL()); exit != want {
			t.Fatalf("exit code %d:\n%s", exit, said)
		}
		return c.dojo(0, "-C", "../project", "task", "list").Tasks
	}
	// The first night cannot push. A failed step does not keep the state from being saved.
	c.sh("git config --global remote.origin.receivepack false")
	night(1)
	c.sh("git config --global --unset remote.origin.receivepack")
	for range 2 {
		if tasks := night(0); len(tasks) != 1 || tasks[0].Status != task.Proposed || len(c.forge.Pulls()) != 1 {
			t.Fatalf("got %+v", tasks)
		}
	}
	c.forge.Squash(1)
	if tasks := night(0); len(tasks) != 1 || tasks[0].Status != task.Accepted {
		t.Fatalf("got %+v", tasks)
	}
}

func TestTheRequiredCheckIsWaivedByLabel(t *testing.T) {
	t.Parallel()
	u := newUser(t, "", map[string]string{"lint.py": "x = 1\n"})
	u.sh("git switch -qc change && echo 'y = 2  # noqa' >>lint.py && git commit -qam Silence")
	verify := func(labels string) (int, string) {
		return u.runWorkflow("github-verify.yml", ".", "BASE=main", "LABELS="+labels, "GITHUB_STEP_SUMMARY="+u.dir+"/out/summary")
	}
	exit, said := verify("")
	_, id, found := strings.Cut(said, "(id `")
	if id, _, _ = strings.Cut(id, "`"); exit != 1 || !found || len(u.outLines("summary")) == 0 {
		t.Fatalf("exit code %d:\n%s", exit, said)
	}
	if exit, said := verify("bug,$(false) *,dojo-waive:" + id); exit != 0 {
		t.Fatalf("exit code %d:\n%s", exit, said)
	}
}
