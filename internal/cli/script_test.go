package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/cli"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
	"github.com/dojo/dojo/internal/sys/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dojo": func() { os.Exit(cli.Main()) }})
}

// isolated returns an environment under dir in which nothing of this machine's user can be found.
// The agent "script" runs agent.sh there, and may write to out/.
func isolated(tb testing.TB, dir string) []string {
	tb.Helper()
	for name, content := range map[string]string{
		"home/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
		"home/dojo/config.toml": fmt.Sprintf("[agents.script]\ncommand = ['sh', '%[1]s/agent.sh']\nenv = ['WORK', 'MACHINE', 'NAME']\n"+
			"[verify]\nenv = ['WORK', 'MACHINE', 'NAME']\n[work]\nwritable = ['%[1]s/out']\n", dir),
		"out/.keep": "",
	} {
		write(tb, filepath.Join(dir, name), content)
	}
	cache, err := exec.CommandContext(tb.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		tb.Fatal(err)
	}
	return []string{
		"PATH=" + modeltest.Path(tb), "HOME=" + dir + "/home", "DOJO_HOME=" + dir + "/home/dojo", "WORK=" + dir,
		"GIT_CONFIG_NOSYSTEM=1", "GOCACHE=" + strings.TrimSpace(string(cache)), "GORACE=atexit_sleep_ms=0",
	}
}

func write(tb testing.TB, path, content string) {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		tb.Fatal(err)
	}
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolated(t, env.WorkDir)...)
			return nil
		},
		Condition: condition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo": repoCmd, "commit": commitCmd, "exits": exitsCmd, "json": jsonCmd, "keep": keepCmd,
			"await": awaitCmd, "tidy": tidyCmd, "setting": settingCmd, "signal": signalCmd, "gone": goneCmd,
			"runners": runnersCmd,
		},
	})
}

// condition answers [sandbox], [runners] and [have:PROGRAM]. Where nothing may be skipped, a no fails the script.
func condition(name string) (bool, error) {
	var err error
	if name == "runners" {
		if os.Getenv(labtest.RunnersVariable) == "" {
			err = errors.New(labtest.RunnersVariable + " is not set")
		}
	} else if name != "sandbox" {
		_, err = exec.LookPath(strings.TrimPrefix(name, "have:"))
	} else if support := proc.Confinement(); support.Mechanism != sandbox.Namespaces {
		err = errors.New(support.Shortfall)
	}
	if testenv.MaySkip() {
		return err == nil, nil
	}
	return true, err
}

// runners puts the test runners and linters that `.ci/run` installs on the PATH.
func runnersCmd(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("PATH", os.Getenv(labtest.RunnersVariable)+":"+ts.Getenv("PATH"))
}

// repo makes the folder repo/ a repository with one commit, and goes there.
func repoCmd(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(os.MkdirAll(ts.MkAbs("repo"), 0o755))
	ts.Check(ts.Chdir("repo"))
	ts.Check(ts.Exec("git", "init", "--quiet"))
	commitCmd(ts, false, nil)
}

// commit commits the whole working tree.
func commitCmd(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--allow-empty", "--message", "Change files"))
}

// exits CODE PROGRAM ARGS... runs a program that has to end with that code.
func exitsCmd(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

// setting LINE adds a line to the [work] table of the user's settings.
func settingCmd(ts *testscript.TestScript, _ bool, args []string) {
	path := filepath.Join(ts.Getenv("DOJO_HOME"), "config.toml")
	ts.Check(os.WriteFile(path, []byte(ts.ReadFile(path)+args[0]+"\n"), 0o644))
}

// lookUp follows a path like tasks.0.id in JSON. A * maps over a list and joins with commas, and # is its length.
func lookUp(value any, path []string) string {
	if len(path) == 0 {
		if value == nil {
			return "null"
		}
		return fmt.Sprint(value)
	}
	list, isList := value.([]any)
	object, _ := value.(map[string]any)
	index, err := strconv.Atoi(path[0])
	member, isMember := object[path[0]]
	switch {
	case isMember:
		return lookUp(member, path[1:])
	case isList && path[0] == "#":
		return strconv.Itoa(len(list))
	case isList && path[0] == "*":
		var all []string
		for _, item := range list {
			all = append(all, lookUp(item, path[1:]))
		}
		return strings.Join(all, ",")
	case isList && err == nil && index < len(list):
		return lookUp(list[index], path[1:])
	}
	return "(no " + path[0] + ")"
}

func fromOutput(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	return lookUp(value, strings.Split(path, "."))
}

// json PATH REGEXP matches a whole value in the last output.
func jsonCmd(ts *testscript.TestScript, negated bool, args []string) {
	if got := fromOutput(ts, args[0]); regexp.MustCompile(`(?s)\A(?:`+args[1]+`)\z`).MatchString(got) == negated {
		ts.Fatalf("%s is %q", args[0], got)
	}
}

// keep NAME [PATH] puts the last output, or a value in it, in a variable.
func keepCmd(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 1 {
		ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
	} else {
		ts.Setenv(args[0], fromOutput(ts, args[1]))
	}
}

// eventually polls for what only another process can bring about. It gives up only so that a fault cannot hang the suite.
func eventually(done func() bool) bool {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if done() {
			return true
		}
	}
	return false
}

// await FILE waits for a file to have content.
func awaitCmd(ts *testscript.TestScript, _ bool, args []string) {
	if !eventually(func() bool { content, _ := os.ReadFile(ts.MkAbs(args[0])); return len(content) > 0 }) {
		ts.Fatalf("%s never appeared", args[0])
	}
}

// signal NAME signals the process that was last put in the background.
func signalCmd(ts *testscript.TestScript, _ bool, args []string) {
	started := ts.BackgroundCmds()
	ts.Check(ts.Exec("sh", "-c", fmt.Sprintf("kill -%s %d", args[0], started[len(started)-1].Process.Pid)))
}

// gone FILE waits for the end of the process whose id is in the file.
func goneCmd(ts *testscript.TestScript, _ bool, args []string) {
	pid := strings.TrimSpace(ts.ReadFile(args[0]))
	if !eventually(func() bool {
		return ts.Exec("ps", "-o", "stat=", "-p", pid) != nil || strings.HasPrefix(ts.ReadFile("stdout"), "Z")
	}) {
		ts.Fatalf("process %s still runs", pid)
	}
}

// tidy checks that dojo has left no ref, no worktree, and no checkout but the warm ones that `dojo clean` removes.
func tidyCmd(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "for-each-ref", "refs/dojo/", "refs/heads/dojo/", "refs/heads/dojo-task/"))
	refs := ts.ReadFile("stdout")
	ts.Check(ts.Exec("git", "worktree", "list"))
	worktrees := ts.ReadFile("stdout")
	ts.Check(ts.Exec("dojo", "clean"))
	left, _ := os.ReadDir(filepath.Join(ts.Getenv("DOJO_HOME"), "worktrees"))
	if refs != "" || len(left) > 0 || strings.Contains(worktrees, "/dojo-") {
		ts.Fatalf("left behind: %s %v %s", refs, left, worktrees)
	}
}
