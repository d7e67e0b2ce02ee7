package lab_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/workspace"
)

func TestEveryRunHasLimits(t *testing.T) {
	for command, want := range map[string]workspace.Limit{
		"head -c 300000000 /dev/zero": workspace.Output,
		// tail holds a line that never ends. The sleep keeps that much in memory, however slow the machine.
		"{ head -c 200000000 /dev/zero; sleep 3600; } | tail -n 1": workspace.Memory,
	} {
		rig := labtest.New(t)
		rig.Config.Verify.MemoryGB = 0.05
		trial := rig.Try(lab.Order{Commit: rig.Commit(nil), Commands: []string{command}, Once: true})
		if trial.Past != want || trial.State() != lab.CutShort {
			t.Errorf("%s: got %s, past %q", command, trial.State(), trial.Past)
		}
	}
}

func TestOnlyTheCommandThatFailedRunsAgain(t *testing.T) {
	rig := labtest.New(t)
	run := rig.Do(lab.Order{Commit: rig.Commit(nil), Commands: []string{
		`printf x >>"$OUT/steady"; touch built`, `test -f built && ! mkdir "$OUT/once"`,
	}})
	if !run.Passed() || run.Trials[0].Flaky || !run.Trials[1].Flaky || rig.Count("steady") != 1 {
		t.Errorf("got %+v, with %d runs of the first", run, rig.Count("steady"))
	}
}

func TestAnyRunnerCanReportThroughASetting(t *testing.T) {
	rig := labtest.New(t)
	rig.Config.Verify.Reports = []string{"out/*"}
	commit := rig.Commit(gittest.Files{
		"out/stale.xml": `<testsuite><testcase classname="old" name="stale"/></testsuite>`,
		"junit":         "\ufeff" + `<testsuite><testcase classname="a" name="one"/><testcase classname="a" name="one"><failure/></testcase></testsuite>`,
		"tap":           "1..2\r\nok 1 - one\r\nok 2 - two # SKIP later\r\n",
	})
	for command, want := range map[string]string{
		"cp junit out/a.xml":          "failed: a > one pass, a > one (#2) fail",
		"cat tap; cp tap out/a.tap":   "passed: one pass, two skip, out/a.tap > one pass, out/a.tap > two skip",
		"cp tap out/a.tap":            "passed: out/a.tap > one pass, out/a.tap > two skip",
		"head -2 tap >out/a.tap":      "cut short: out/a.tap > one pass",
		"head -c 20 junit >out/a.xml": "cut short: ",
		"mkfifo out/a.xml":            "cut short: ",
		"true":                        "passed: ",
	} {
		trial := rig.Try(lab.Order{Commit: commit, Commands: []string{command}, Once: true})
		var tests []string
		for _, test := range trial.Tests() {
			tests = append(tests, test.ID()+" "+string(test.Status))
		}
		if got := string(trial.State()) + ": " + strings.Join(tests, ", "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestGoTakesNothingFromItsCache(t *testing.T) {
	rig := labtest.New(t)
	rig.Write(gittest.Files{"go.mod": "module a\n", "a_test.go": "package a\n\nimport (\n\t\"os/exec\"\n\t\"testing\"\n)\n\n" +
		"func TestScript(t *testing.T) {\n\tif exec.Command(\"/bin/sh\", \"script\").Run() != nil {\n\t\tt.Fail()\n\t}\n}\n"})
	for _, c := range []struct {
		script string
		want   lab.State
	}{{"true", lab.Passed}, {"false", lab.Failed}} {
		// A makefile may paste GOFLAGS into any go command.
		order := lab.Order{Commit: rig.Commit(gittest.Files{"script": c.script}), Commands: []string{"go build $GOFLAGS ./... ; GOFLAGS= go test ./..."}}
		if trial := rig.Try(order); trial.State() != c.want {
			t.Errorf("got %s, want %s\n%v", trial.State(), c.want, trial)
		}
	}
}

func TestSecretsAreMaskedInResults(t *testing.T) {
	rig := labtest.New(t)
	rig.Env, rig.Config.Verify.Env = append(rig.Env, "SHOP_TOKEN=correct-horse"), []string{"SHOP_TOKEN"}
	const prints = `printf '1..1\nnot ok 1 - %s\n  ---\n  got: %s\n  ...\n' $SHOP_TOKEN $SHOP_TOKEN`
	trial := rig.Try(lab.Order{Commit: rig.Commit(nil), Commands: []string{prints}, Once: true})
	if failed := trial.With(report.Fail); len(failed) != 1 || failed[0].Name != "[masked]" || failed[0].Message != "got: [masked]" {
		t.Errorf("got %+v", trial.Reports)
	}
}

func TestAWaitSaysWhatItIsFor(t *testing.T) {
	rig := labtest.New(t)
	rig.Config.Verify.Ports = []int{5432} // runs that may share a server take turns
	deps, commit := rig.Deps(), rig.Commit(nil)
	held, err := deps.Workspaces.TryLock("commands")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(rig.Common, "dojo/locks/commands"), []byte("1"), 0o600); err != nil {
		t.Fatal(err)
	}
	var told []string
	ctx := workspace.TellWaits(t.Context(), func(text string) {
		told = append(told, text)
		_ = held.Close()
	})
	if _, err := lab.New(deps).Run(ctx, commit, "true"); err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(told, "waiting for another run of the repository's commands, in process 1") {
		t.Errorf("told %q", told)
	}
}
