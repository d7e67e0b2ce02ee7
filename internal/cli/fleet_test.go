package cli_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/dojo/dojo/internal/sys/db/dbtest"
	"github.com/dojo/dojo/internal/work/task"
)

var readme = map[string]string{"README.md": "# Shop\n"}

func TestEveryTaskEndsOnceThoughWorkersAndTheDatabaseFail(t *testing.T) {
	tasks := 300
	if testing.Short() {
		tasks = 40
	}
	m := newTeam(t, maker, readme)
	m.set(`heartbeat = "1s"`)
	ids := m.add(tasks)
	killedIn, _ := m.hold("killed")
	pausedIn, release := m.hold("paused")
	var workers []*process
	for _, name := range []string{"killed", "paused", "steady"} {
		workers = append(workers, m.worker(m.machine(name), "--agent", "script", "--parallel", "2"))
	}
	m.set("max_concurrent_agents = 6")
	run := m.start("work", "--fleet", "--agent", "script")

	lost, late := killedIn(), pausedIn()
	workers[0].signal(syscall.SIGKILL)
	workers[1].signal(syscall.SIGSTOP)
	release()
	m.await("a tenth is done", func() bool { return len(m.branches()) >= tasks/10 })
	m.server.Crash()
	workers[2].await("the database is in trouble")
	m.server.Resume()
	m.awaitStatus(late, task.Completed)
	workers[1].signal(syscall.SIGCONT)
	workers[1].await("this one's work on it is dropped")
	run.exits(0)
	workers[1].drain()
	workers[2].drain()

	branches := m.branches()
	for _, id := range ids {
		got := m.get(id)
		attempts, err := m.store.Attempts(t.Context(), id)
		passed := 0
		for _, a := range attempts {
			if a.Outcome == task.Passed {
				passed++
			}
		}
		if err != nil || got.Status != task.Completed || passed != 1 || branches[got.Branch] != got.Commit {
			t.Errorf("%s is %s (%s), passed %d times, and has %s where the remote has %s: %v", id, got.Status, got.Reason, passed, got.Commit, branches[got.Branch], err)
		}
	}
	reviewer := m.clone("reviewer")
	reviewer.dojo(0, "accept", "--all", "--unproven")
	reviewer.wantAllLandedOnce(tasks)
	if made := reviewer.sh("cat " + lost + ".md " + late + ".md"); strings.Contains(made, "killed") || !strings.HasSuffix(made, "Made on steady.") {
		t.Errorf("the work of a lost lease has landed: %s", made)
	}
	if left := m.branches(); len(left) > 0 {
		t.Errorf("the remote still has %v", left)
	}
}

func TestTheAgentCapHoldsAcrossWorkers(t *testing.T) {
	m := newTeam(t, `echo "+$DOJO_TASK" >>"$WORK/out/log"
		until [ "$(grep -c + "$WORK/out/log")" -ge 3 ]; do sleep 0.05; done
		sleep 0.2; echo made >"$DOJO_TASK.md"; echo "-$DOJO_TASK" >>"$WORK/out/log"`, readme)
	m.add(12)
	for _, name := range []string{"one", "two", "three"} {
		m.worker(m.machine(name), "--agent", "script", "--parallel", "2")
	}
	m.set("max_concurrent_agents = 3")
	if done := m.dojo(0, "work", "--fleet", "--max", "10"); len(m.branches()) != 10 || len(done.Held) != 1 {
		t.Fatalf("got %+v", done)
	}
	at, most := 0, 0
	for _, line := range m.outLines("log") {
		at += map[byte]int{'+': 1, '-': -1}[line[0]]
		most = max(most, at)
	}
	if most != 3 {
		t.Errorf("%d agents ran at once", most)
	}
}

func TestFindingsTravelFromOneCloneAndLandInAnother(t *testing.T) {
	m := newTeam(t, `env >"$WORK/out/env"; `+relink, map[string]string{
		"docs/guide.md": "# Guide\n\nOpen at nine.\n", "README.md": deadLink, "FAQ.md": deadLink, "CASE.md": "# Case\n\nRead the [guide](docs/Guide.md).\n",
	})
	m.env = append(m.env, "PGPASSWORD="+dbtest.Password, "DOJO_TOKEN="+dbtest.Password)
	m.set("max_unreviewed = 1")
	reviewer := m.clone("reviewer")
	fixer := m.worker(m.machine("fixer"))
	if got := m.dojo(0, "work", "--fleet", "--agent", "none"); len(m.branches()) != 1 || !strings.Contains(got.Held[0].Reason, "needs an agent") {
		t.Fatalf("with no agent: %+v", got)
	}
	agent := m.worker(m.machine("agent"), "--agent", "script")
	if got := m.dojo(0, "work", "--fleet", "--agent", "script"); len(m.branches()) != 2 || !strings.Contains(got.Held[0].Reason, "max_unreviewed") {
		t.Fatalf("at the throttle: %+v", got)
	}
	if review := reviewer.sh("dojo review"); strings.Count(review, "+Read the [guide](docs/guide.md).") != 2 {
		t.Errorf("another clone's review is:\n%s", review)
	}
	reviewer.dojo(0, "accept", "--all", "--unproven")
	if got := reviewer.dojo(2, "work", "--fleet"); !strings.Contains(got.stderr, "git push origin main") {
		t.Errorf("with HEAD not pushed: %s", got.stderr)
	}
	reviewer.sh("git push -q")
	last := reviewer.dojo(0, "work", "--fleet").Tasks[0]
	m.dojo(0, "reject", last.ID)
	if left := m.branches(); last.Status != task.Completed || len(left) > 0 {
		t.Errorf("the last is %s, and the remote still has %v", last.Status, left)
	}
	fixer.drain()
	agent.drain()
	seen := strings.Join(m.outLines("env"), "\n") + fixer.output() + agent.output()
	if !strings.Contains(seen, "DOJO_TASK=") || strings.Contains(seen, dbtest.Password) || strings.Contains(seen, url.QueryEscape(dbtest.Password)) {
		t.Errorf("the password shows in:\n%s", seen)
	}
}

func TestADependantGetsCommitsThatOtherMachinesMade(t *testing.T) {
	m := newTeam(t, `ls >"$DOJO_TASK.txt"`, readme)
	first := m.dojo(0, "task", "add", "First").Task.ID
	second := m.dojo(0, "task", "add", "Second", "--after", first).Task.ID
	third := m.dojo(0, "task", "add", "Third", "--after", second).Task.ID
	one := m.worker(m.machine("one"), "--agent", "script")
	m.dojo(0, "work", "--fleet", second)
	one.drain()

	// The first lands as another commit, which only that clone has.
	reviewer := m.clone("reviewer")
	reviewer.sh("git commit -q --allow-empty -m Meanwhile")
	reviewer.dojo(0, "accept", first)
	m.worker(m.machine("two"), "--agent", "script")
	m.dojo(0, "work", "--fleet")
	reviewer.dojo(0, "accept", third)
	if saw := reviewer.sh("cat " + third + ".txt"); !strings.Contains(saw, first) || !strings.Contains(saw, second) || len(m.branches()) > 0 {
		t.Errorf("the third saw %q, and the remote has %v", saw, m.branches())
	}
}

func TestAWorkerDrainsAndATaskCanBeCancelled(t *testing.T) {
	m := newTeam(t, maker, readme)
	m.add(3)
	held, release := m.hold("one")
	worker := m.worker(m.machine("one"), "--agent", "script", "--parallel", "1")
	run := m.start("work", "--fleet")
	cancelled := held()
	run.signal(syscall.SIGINT)
	run.exits(130)

	m.dojo(0, "task", "cancel", cancelled)
	m.await("the next has started", func() bool { return len(m.outLines("held-one")) == 2 })
	worker.signal(syscall.SIGTERM)
	worker.await("Finishing")
	release()
	worker.exits(0)
	if counts, _ := m.store.Counts(t.Context()); counts[task.Completed] != 1 || counts[task.Pending] != 1 || len(m.branches()) != 1 {
		t.Fatalf("after draining: %v", counts)
	}
	// Nobody follows, so the workers themselves have to notice a death.
	m.set(`heartbeat = "300ms"`)
	held, _ = m.hold("two")
	dying := m.worker(m.machine("two"), "--agent", "script")
	last := held()
	dying.signal(syscall.SIGKILL)
	m.worker(m.machine("three"), "--agent", "script")
	m.awaitStatus(last, task.Completed)
}

func TestAWorkerRunsOnlyWhatItsOperatorHasTrusted(t *testing.T) {
	// The person's own machine trusts the command, and would run it to look for failing tests.
	const settings = "[verify]\ncommands = ['echo ran >>$WORK/out/ran']\n[check]\ndisable = ['FAILING_TEST']\n"
	m := newTeam(t, "echo 'print(1)' >new.py", map[string]string{"README.md": "# Shop\n", ".dojo/config.toml": settings})
	id := m.add(1)[0]
	operator := m.clone("operator", "DOJO_TRUST=")
	operator.start("worker", "--agent", "script")
	m.sh("git commit -q --allow-empty -m Later && git push -q")
	run := m.start("work", "--fleet")
	run.await("with DOJO_DATABASE_URL set")
	_, advice, _ := strings.Cut(m.get(id).Reason, "then run `")
	if advice, _, _ = strings.Cut(advice, "`"); len(m.outLines("ran")) > 0 || !strings.Contains(run.output(), advice) {
		t.Fatalf("the command ran, or the advice is wrong: %s", m.get(id).Reason)
	}
	operator.sh(advice + " --yes")
	run.exits(0)
	if got := m.get(id); got.Status != task.Completed || got.Receipt.Untested {
		t.Fatalf("got %+v", got)
	}
}

func TestATaskIsNotCompletedUntilItsBranchIsPushed(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out the tries at pushing")
	}
	m := newTeam(t, maker, readme)
	id, hook := m.add(1)[0], filepath.Join(m.remote, "hooks", "pre-receive")
	write(t, hook, "#!/bin/sh\nprintf 'no pushes today \\377' >&2; exit 1\n")
	m.sh("chmod +x " + hook + " && git -C " + m.remote + " config core.hooksPath hooks")
	m.worker(m.machine("one"), "--agent", "script")
	if got := m.dojo(3, "work", "--fleet"); got.Tasks[0].Status != task.Pending || !strings.Contains(got.stderr, "no pushes today") {
		t.Fatalf("got %+v", got)
	}
	_ = os.Remove(hook)
	if m.dojo(0, "work", "--fleet"); m.get(id).Status != task.Completed || len(m.outLines("log")) != 2 {
		t.Fatalf("it is %s, after the agent's runs %v", m.get(id).Status, m.outLines("log"))
	}
}

func TestAFailureOfAnyTextReachesThePerson(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out the tries")
	}
	m := newTeam(t, maker, map[string]string{"README.md": "# Shop\n", ".dojo/config.toml": `verify.setup = ['printf "no\0disk"; false']`})
	m.add(1)
	m.worker(m.machine("one"), "--agent", "script")
	if got := m.dojo(3, "work", "--fleet"); !strings.Contains(got.stderr, "no\ufffddisk") {
		t.Fatal(got.stderr)
	}
}

func TestWithoutWorkersTheWorkOnPostgreSQLStaysInItsClone(t *testing.T) {
	m := newTeam(t, maker, readme)
	id := m.add(1)[0]
	m.dojo(0, "work", "--agent", "script")
	other := m.clone("other")
	if got := other.dojo(3, "accept", id); len(m.branches()) > 0 || !strings.Contains(got.stderr, "the clone that made it") {
		t.Fatalf("got %s", got.stderr)
	}
	m.add(1)
	other.dojo(0, "work", "--agent", "script")
	if got := other.dojo(0, "accept", "--all", "--unproven").Tasks; got[0].Status != task.Accepted || !strings.Contains(got[1].Reason, "left out: only workers push") {
		t.Fatalf("got %+v", got)
	}
	other.sh("git push -q")
	m.sh("git pull -q")
	m.dojo(0, "accept", id)
	m.wantAllLandedOnce(2)
	m.wantTidy()

	m.sh("git remote remove origin")
	if got := m.dojo(2, "status"); !strings.Contains(got.stderr, "git remote add origin") {
		t.Errorf("with no remote: %s", got.stderr)
	}
	m.env = append(m.env, "DOJO_DATABASE_URL=")
	for _, args := range [][]string{{"worker"}, {"work", "--fleet"}} {
		if got := m.dojo(2, args...); !strings.Contains(got.stderr, "set DOJO_DATABASE_URL") {
			t.Errorf("with no database: %s", got.stderr)
		}
	}
}

func TestAWorkersOwnLimitLeavesTheTasksToOthers(t *testing.T) {
	m := newTeam(t, maker, readme)
	m.add(3)
	stingy := m.machine("stingy")
	stingy.set("tokens_per_day = 0")
	m.worker(stingy, "--agent", "script")
	run := m.start("work", "--fleet")
	run.await("in this worker's own settings")
	m.worker(m.machine("lavish"), "--agent", "script")
	if run.exits(0); len(m.branches()) != 3 {
		t.Fatalf("the remote has %v", m.branches())
	}
}

func TestAWorkersAgentCanAskTheReferee(t *testing.T) {
	m := newTeam(t, `echo 'print(1)' >new.py; mkfifo "$TMPDIR/in"
		dojo mcp <"$TMPDIR/in" >"$WORK/out/answers" &
		exec 3>"$TMPDIR/in"
		echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}' >&3
		echo '{"jsonrpc":"2.0","method":"notifications/initialized"}' >&3
		echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"dojo_verify"}}' >&3
		until grep -q '"id":2' "$WORK/out/answers"; do sleep 0.05; done`,
		map[string]string{"README.md": "# Shop\n", ".dojo/config.toml": "[verify]\ncommands = ['test -f new.py']\n"})
	m.add(1)
	operator := m.clone("operator", "DOJO_TRUST=")
	operator.dojo(0, "trust", "--yes")
	operator.start("worker", "--agent", "script")
	m.dojo(0, "work", "--fleet")
	if answers := strings.Join(m.outLines("answers"), " "); !strings.Contains(answers, `"passed":true`) || !strings.Contains(answers, `"untested":false`) {
		t.Fatal(answers)
	}
}
