package cli_test

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/plan/project"
)

func TestEachAgentCLIRunsASkillInACheckout(t *testing.T) {
	// It is longer than a logged message, and has no repetition that a CLI would take for a loop.
	document := "# Routes\n\n"
	for i := range 200 {
		document += fmt.Sprintf("%x\n", sha256.Sum256([]byte{byte(i)}))
	}
	for _, cli := range []string{"claude", "codex", "gemini"} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			model := modeltest.New(t, modeltest.Shell("cat README.md; touch scribble"), modeltest.Say(document))
			env := model.Env(t, cli)
			u := newUser(t, "", map[string]string{"README.md": "Opens at nine.\n"})
			u.env = append(u.env, env...)
			out := u.sh("dojo init shop >/dev/null && dojo scout 'paper or web' --json --agent " + cli + " 2>$WORK/err || cat $WORK/err")
			if gjson.Get(out, "content").Str != document || gjson.Get(out, "phase").Str != "scouting" {
				t.Errorf("got %.600s", out)
			}
			if !model.Saw("Opens at nine.") || !model.Saw("Strategic scout") {
				t.Error("the model saw no file, or no skill")
			}
			u.wantTidy()
		})
	}
}

func TestAModelRunsASkillWithinTheBudgetOfATask(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Say("Sure!"), modeltest.Say("# Routes\n\nWeb."))
	u := newUser(t, "", map[string]string{"till/prices.go": "package till\n"})
	u.env = append(u.env, model.DeepSeekEnv()...)
	u.dojo(0, "init", "shop")
	u.dojo(0, "scout", "paper or web")
	if got := u.sh("cat $DOJO_HOME/projects/shop/scouts/*"); got != "# Routes\n\nWeb." || !model.Saw("till/prices.go") {
		t.Errorf("saved %q", got)
	}

	model.Play(modeltest.Say("Sure!"), modeltest.Say("# Spec\n\nToo dear."))
	u.set("budget_usd_per_task = 0.000000001", "tokens_per_task = 1")
	if out := u.dojo(3, "spec"); !strings.Contains(out.stderr, "budget is spent") {
		t.Errorf("got %s", out.stderr)
	}
}

// BenchmarkProjects times the real binary, from start to exit, in a repository that has a task.
func BenchmarkProjects(b *testing.B) {
	dir := b.TempDir()
	env, binary := isolated(b, dir), filepath.Join(dir, "dojo")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../../cmd/dojo").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	run := func(b *testing.B, program string, args ...string) (cpu time.Duration) {
		cmd := exec.CommandContext(b.Context(), program, args...)
		cmd.Dir, cmd.Env = filepath.Join(dir, "out"), env
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	run(b, "sh", "-c", "git init -q && git commit -q --allow-empty -m Start && ../dojo task add Something")
	store := project.Store{Dir: filepath.Join(dir, "home", "dojo"), Now: time.Now}
	for i := range 100 {
		_, err := store.Create(b.Context(), fmt.Sprint("project-", i), "One of a hundred", func(p *project.Project) error {
			for range 50 {
				p.Log("skill:strategic-scout", "strategic-scout completed")
			}
			return p.SetTracks([]project.Track{{ID: "A", Name: "A"}, {ID: "B", Name: "B"}, {ID: "C", Name: "C", Dependencies: []string{"A", "B"}}})
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	// version shows what merely starting costs.
	for _, command := range []string{"version", "list", "status"} {
		b.Run(command, func(b *testing.B) {
			// On a busy machine, the processor time and the best run say more than the mean.
			cpu, best := time.Duration(0), time.Hour
			for b.Loop() {
				start := time.Now()
				cpu += run(b, binary, command)
				best = min(best, time.Since(start))
			}
			b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
			b.ReportMetric(best.Seconds()*1000, "best-ms")
		})
	}
}
