package cli_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/sys/db/dbtest"
	"github.com/dojo/dojo/internal/work/task"
)

func TestConcernsSurviveAnInterrupt(t *testing.T) {
	t.Parallel()
	u := newUser(t, `echo run >>"$WORK/out/runs"; cp .env settings.ini; exit 9`, map[string]string{
		".gitignore": ".env\n", ".env": "HOOK=DUMMY0123456789 # live\n",
		".dojo/config.toml": `[verify]
copy = [".env"]
commands = ['test -e "$WORK/out/testing" || { echo yes >"$WORK/out/testing"; sleep 60; }']`,
	})
	u.dojo(0, "task", "add", "Write settings")
	run := u.start("work", "--agent", "script")
	if !eventually(func() bool { return len(u.outLines("testing")) > 0 }) {
		t.Fatal("the tests never began")
	}
	run.signal(syscall.SIGINT)
	run.exits(130)

	got := refereetest.Lines(u.dojo(0, "work", "--agent", "script").Tasks[0].Receipt.Concerns)
	if !strings.Contains(got, "secret settings.ini:1") || !strings.Contains(got, "its agent did not finish") {
		t.Errorf("after %d runs of the agent, got %q", len(u.outLines("runs")), got)
	}
}

func TestAKeyInTheFilesOfAnAgentCLIIsASecret(t *testing.T) {
	t.Parallel()
	u := newUser(t, "echo DUMMYgemini0123456789 >a.ini; echo DUMMYclaude0123456789 >b.ini", readme)
	write(t, filepath.Join(u.dir, "home/.gemini/.env"), "GEMINI_API_KEY=DUMMYgemini0123456789\n")
	write(t, filepath.Join(u.dir, "home/.claude/settings.json"), `{"env": {"ANTHROPIC_AUTH_TOKEN": "DUMMYclaude0123456789"}}`)
	u.dojo(0, "task", "add", "Write settings")
	got := refereetest.Lines(u.dojo(0, "work", "--agent", "script").Tasks[0].Receipt.Concerns)
	if !strings.Contains(got, "secret a.ini:1") || !strings.Contains(got, "secret b.ini:1") {
		t.Errorf("got %q", got)
	}
}

func TestAWorkerPushesNoSecret(t *testing.T) {
	// The agent leaves the database's password. If its task says so, it removes that when told, and then crashes.
	m := newTeam(t, `brief=$(cat)
echo 'The work.' >"$DOJO_TASK.md"
case $brief in
*'Heed the referee'*'value of a secret'* | *'value of a secret'*'Heed the referee'*) rm deploy.ini; exit 9 ;;
*) echo '`+dbtest.Password+`' | tee deploy.ini ;;
esac`, readme)
	heeds := m.dojo(0, "task", "add", "Heed the referee").Task.ID
	stubborn := m.dojo(0, "task", "add", "Write settings").Task.ID
	worker := m.worker(m.machine("worker"), "--agent", "script")
	m.start("work", "--fleet", "--agent", "script").exits(1)
	worker.drain()

	mended, failed := m.get(heeds), m.get(stubborn)
	if mended.Status != task.Completed || !strings.Contains(mended.Receipt.Concern(), "its agent did not finish") {
		t.Errorf("the mended task is %s: %+v", mended.Status, mended.Receipt)
	}
	if failed.Status != task.Failed || failed.Receipt.Objections[0].Kind != referee.Secret {
		t.Fatalf("the other task is %s: %+v", failed.Status, failed.Receipt)
	}
	pushed := m.sh("git -C " + m.remote + " cat-file --batch-all-objects --batch")
	shown := m.sh("dojo task log " + stubborn + "; dojo task show --json " + stubborn)
	if strings.Contains(pushed+shown, dbtest.Password) {
		t.Errorf("the password is on the remote or in the database:\n%s", shown)
	}
	clone := filepath.Join(m.dir, "worker/dojo/clones/*/")
	if kept := m.sh("cd " + clone + " && git for-each-ref --format='%(objectname)' refs/dojo"); !strings.Contains(kept, failed.Draft) {
		t.Errorf("the worker has not kept the draft %s, but %q", failed.Draft, kept)
	}
}
