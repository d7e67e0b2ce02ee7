package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/dojo/dojo/internal/work/task"
)

// A user has a repository, and runs dojo in it as a process. It serves the tests that a script cannot express.
type user struct {
	t         *testing.T
	dir, repo string
	env       []string
}

// newUser commits files, and writes agent for the agent "script".
func newUser(t *testing.T, agent string, files map[string]string) *user {
	t.Helper()
	dir := t.TempDir()
	u := &user{t, dir, filepath.Join(dir, "repo"), append(isolated(t, dir), "DOJO_TRUST=1")}
	write(t, filepath.Join(dir, "agent.sh"), agent)
	for name, content := range files {
		write(t, filepath.Join(u.repo, name), content)
	}
	if err := os.MkdirAll(u.repo, 0o755); err != nil {
		t.Fatal(err)
	}
	u.sh("git init -q && git add -A && git commit -q --allow-empty -m Start")
	return u
}

// set adds lines to the [work] table of the user's settings.
func (u *user) set(lines ...string) {
	u.sh("printf '%s\\n' '" + strings.Join(lines, "' '") + `' >>"$DOJO_HOME/config.toml"`)
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = u.repo, u.env, &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func (u *user) sh(script string) string {
	u.t.Helper()
	out, err := u.command("sh", "-c", script).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

type output struct {
	Task   task.Task
	Tasks  []task.Task
	Held   []task.Hold
	stderr string
}

// dojo runs a command that has to end with the given exit code.
func (u *user) dojo(exit int, args ...string) output {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := u.command("dojo", append(args, "--json")...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != exit {
		u.t.Fatalf("dojo %q: %v, want exit code %d\n%s\n%s", args, err, exit, &stderr, &stdout)
	}
	out := output{stderr: stderr.String()}
	if err := json.Unmarshal(stdout.Bytes(), &out); err != nil {
		u.t.Fatal(err)
	}
	return out
}

// outLines returns the lines of a file that agents write to.
func (u *user) outLines(name string) []string {
	content, _ := os.ReadFile(filepath.Join(u.dir, "out", name))
	return strings.Fields(string(content))
}

// wantTidy fails if a ref, a worktree, a change to the working tree or a process is left.
// The warm checkouts, which `dojo clean` removes, do not count.
func (u *user) wantTidy() {
	u.t.Helper()
	if left := u.sh(`git for-each-ref refs/dojo refs/heads/dojo; git worktree list | tail -n +2; git status --porcelain
		dojo clean >/dev/null
		ls "$DOJO_HOME/worktrees" .git/worktrees .git/*.lock 2>/dev/null | grep -e dojo- -e lock || true`); left != "" {
		u.t.Errorf("left behind:\n%s", left)
	}
	all, err := exec.CommandContext(u.t.Context(), "ps", "axeww").Output()
	if err != nil {
		u.t.Fatal(err)
	}
	for line := range strings.Lines(string(all)) {
		if slices.Contains(strings.Fields(line), "WORK="+u.dir) {
			u.t.Errorf("still running: %.200s", line)
		}
	}
}
