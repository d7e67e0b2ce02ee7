package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/dojo/dojo/internal/work/task"
)

// These tests are of what several people do to one repository's tasks, each in a clone of their own.

func TestAModelsCommandNeedsTrustOnEveryMachineThatRunsIt(t *testing.T) {
	m := newTeam(t, maker, readme)
	track := func(spec task.Spec) {
		_, err := m.store.Add(t.Context(), task.Task{Type: task.Track, Title: "Build it", Posture: "fixer", Origin: task.FromPerson, Project: "shop", Spec: spec})
		if err != nil {
			t.Fatal(err)
		}
	}
	track(task.Spec{Acceptance: `echo $MACHINE >>$WORK/out/ran; test $(ls *.md | wc -l) -ge 2`, NeedsTrust: true})
	trusting := m.worker(m.machine("trusting"), "--agent", "script")
	m.dojo(0, "work", "--fleet")
	trusting.drain()

	track(task.Spec{})
	operator, reviewer := m.clone("operator", "DOJO_TRUST="), m.clone("reviewer", "DOJO_TRUST=")
	operator.start("worker", "--agent", "script")
	run := m.start("work", "--fleet")
	run.await("cannot take it")
	ran := func(machine string) bool { return strings.Contains(strings.Join(m.outLines("ran"), " "), machine) }
	if ran("operator") {
		t.Error("it ran on a worker that does not trust it")
	}
	operator.dojo(0, "trust", "--yes")
	run.exits(0)
	if reviewer.dojo(2, "accept", "@shop"); ran("reviewer") {
		t.Error("it ran in a clone that does not trust it")
	}
	reviewer.dojo(0, "trust", "--yes")
	if reviewer.dojo(0, "accept", "@shop"); !ran("operator") || !ran("reviewer") {
		t.Errorf("once trusted, it ran on %v", m.outLines("ran"))
	}
}

func TestALaterRunIsToldWhyAWorkerStillDeclines(t *testing.T) {
	m := newTeam(t, maker, map[string]string{"README.md": "# Shop\n", ".dojo/config.toml": "[verify]\ncommands = ['true']\n"})
	m.add(1)
	m.worker(m.machine("wary", "DOJO_TRUST="), "--agent", "script")
	// The task's reason is the same both times, so the second run sees no change in it.
	for range 2 {
		run := m.start("work", "--fleet")
		run.await("cannot take it")
		run.signal(syscall.SIGINT)
		run.exits(130)
	}
}

func TestAcceptsInTwoClonesTakeTurnsAndARejectWithdrawsThem(t *testing.T) {
	m := newTeam(t, "echo 'print(1)' >new.py", map[string]string{"README.md": "# Shop\n", "test.sh": `[ ! -e $WORK/out/hold-$MACHINE ] || echo x >>$WORK/out/held-$MACHINE
		while [ -e $WORK/out/hold-$MACHINE ]; do sleep 0.05; done`, ".dojo/config.toml": "[verify]\ncommands = ['sh test.sh']\n"})
	id := m.add(1)[0]
	m.worker(m.machine("one"), "--agent", "script")
	m.dojo(0, "work", "--fleet")
	first, second := m.clone("first"), m.clone("second")
	first.sh("echo more >other.txt && git add -A && git commit -qm Meanwhile")
	held, release := m.hold("first")
	accept := first.start("accept", id)
	held()
	later := second.start("accept", id)
	m.await("the second waits", func() bool {
		var waiting bool
		_ = m.shared.Server.QueryRow(t.Context(), "SELECT COUNT(*) > 0 FROM pg_locks WHERE NOT granted").Scan(&waiting)
		return waiting
	})
	m.dojo(0, "reject", id)
	release()
	accept.exits(1)
	later.exits(2)
	first.sh("test ! -e new.py")
	second.sh("test ! -e new.py")
}

func TestADependencyThatLandedElsewhereIsNeverDropped(t *testing.T) {
	m := newTeam(t, `ls >"$DOJO_TASK.txt"`, readme)
	first := m.dojo(0, "task", "add", "First").Task.ID
	second := m.dojo(0, "task", "add", "Second", "--after", first).Task.ID
	one := m.worker(m.machine("one"), "--agent", "script")
	m.dojo(0, "work", "--fleet")
	one.drain()
	a, b := m.clone("a"), m.clone("b")
	a.sh("git commit -q --allow-empty -m Meanwhile")
	a.dojo(0, "accept", first)
	b.dojo(0, "accept", second)
	b.sh("test -f " + first + ".txt")

	// Now no branch has the first, and nobody has pushed.
	third := m.dojo(0, "task", "add", "Third", "--after", first).Task.ID
	m.worker(m.machine("two"), "--agent", "script")
	if got := m.dojo(1, "work", "--fleet").Tasks[0]; got.Status != task.Blocked || !strings.Contains(got.Reason, "push") {
		t.Fatalf("got %+v", got)
	}
	a.sh("git commit -q --amend --no-edit --date=2001-01-01T00:00 && git push -q")
	a.dojo(0, "task", "retry", third)
	a.dojo(0, "work", "--fleet")
	a.dojo(0, "accept", third)
	a.sh("grep " + first + " " + third + ".txt")
}

func TestAnOlderCloneLeavesTheTasksOfANewerCommit(t *testing.T) {
	m := newTeam(t, relink, map[string]string{"docs/guide.md": "# Guide\n\nOpen at nine.\n", "README.md": goodLink})
	newer := m.clone("newer")
	write(t, filepath.Join(newer.repo, "FAQ.md"), deadLink)
	newer.sh("git add -A && git commit -qm Add && git push -q")
	newer.dojo(0, "work", "--agent", "none")
	for _, args := range [][]string{{"work", "--agent", "script"}, {"work", "--fleet"}} {
		if got := m.dojo(0, args...).Tasks[0]; got.Status != task.Pending || !strings.Contains(got.Reason, "newer commits") {
			t.Fatalf("%v: %+v", args, got)
		}
	}
	m.sh("git pull -q && git rm -q FAQ.md && git commit -qm Remove")
	if got := m.dojo(0, "work", "--agent", "none").Tasks[0]; got.Status != task.Obsolete {
		t.Fatalf("got %+v", got)
	}
}

func TestARunDoesNotRedoWhatWasDecidedMeanwhile(t *testing.T) {
	m := newTeam(t, `if grep -q Slow; then while [ -e "$WORK/out/slow" ]; do sleep 0.05; done; fi; echo $DOJO_TASK >same.md`,
		map[string]string{"docs/guide.md": "# Guide\n", "README.md": "# Shop\n\nRead the [guide](docs/Guide.md).\n"})
	ids, slow := m.add(2), filepath.Join(m.dir, "out", "slow")
	write(t, slow, "")
	m.dojo(0, "task", "add", "Slow")
	m.worker(m.machine("one"), "--agent", "script")
	run := m.start("work", "--fleet")
	m.await("the fix and the first two are done", func() bool { return len(m.branches()) == 3 && strings.Count(run.output(), "completed:") == 3 })
	m.dojo(0, "accept", ids[0])
	m.dojo(1, "accept", "--all", "--unproven")
	// An hour after its task was made, a finding may have another.
	if _, err := m.shared.Server.Exec(t.Context(), "UPDATE tasks SET created_at = created_at - 7200000"); err != nil {
		t.Fatal(err)
	}
	_ = os.Remove(slow)
	run.exits(0)
	if all, conflicted := m.dojo(0, "task", "list").Tasks, m.get(ids[1]); len(all) != 4 || conflicted.Status != task.Pending || conflicted.Attempts != 1 {
		t.Fatalf("got %+v", all)
	}
}

func TestANewRunTakesOverTheTasksThatHaveNotStarted(t *testing.T) {
	m := newTeam(t, maker, readme)
	m.add(4)
	m.set("max_concurrent_agents = 1")
	held, release := m.hold("one")
	m.worker(m.machine("one"), "--agent", "script", "--parallel", "4")
	earlier := m.start("work", "--fleet")
	started := held()
	earlier.signal(syscall.SIGINT)
	earlier.exits(130)

	head := m.sh("git commit -q --allow-empty -m Later && git push -q && git rev-parse HEAD")
	run := m.start("work", "--fleet")
	m.await("the new run has its tickets", func() bool {
		var issued int
		_ = m.shared.Server.QueryRow(t.Context(), "SELECT COUNT(*) FROM river_job WHERE args->>'commit' = $1", head).Scan(&issued)
		return issued >= 3
	})
	release()
	run.exits(0)
	for _, got := range m.dojo(0, "task", "list").Tasks {
		if got.Status != task.Completed || (got.Base == head) == (got.ID == started) {
			t.Errorf("%s is %s, from %s", got.ID, got.Status, got.Base)
		}
	}
}

func TestARunTakesOverFromALocalOneThatDied(t *testing.T) {
	m := newTeam(t, maker, readme)
	m.set(`heartbeat = "500ms"`)
	id := m.add(1)[0]
	m.worker(m.machine("one"), "--agent", "script")
	held, _ := m.hold("laptop")
	local := m.clone("laptop").start("work", "--agent", "script")
	held()
	run := m.start("work", "--fleet")
	run.await("started")
	local.signal(syscall.SIGKILL)
	m.awaitStatus(id, task.Completed)
	run.exits(0)
}
