package task_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db/dbtest"
	"github.com/dojo/dojo/internal/work/task"
)

// serverVariable makes every world a repository of its own in the PostgreSQL database at that URL.
const serverVariable = "DOJO_TEST_DATABASE_URL"

func TestPostgreSQLPassesTheSameSuite(t *testing.T) {
	suite := exec.CommandContext(t.Context(), os.Args[0], "-test.skip=PostgreSQL", "-test.v")
	suite.Env = append(os.Environ(), serverVariable+"="+dbtest.Start(t, "fsync = off").URL)
	if out, err := suite.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: TestClaimsReserveTheBudgets") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestPostgreSQLDoesNotCountItsOwnAbsenceAgainstAHolder(t *testing.T) {
	server, ctx := dbtest.Start(t, "fsync = off"), t.Context()
	shared := must(task.Connect(ctx, server.URL))
	defer shared.Close()
	shared.Now = func() time.Time { return time.Now().Add(-time.Hour) }
	id := must(shared.Store("one").Add(ctx, task.Task{Posture: "fixer"})).ID
	_, _, err := shared.Store("one").Claim(ctx, id, task.Claim{Holder: "here", Agent: "claude", Config: config.Default()})
	ok(err)

	shared.Now = nil
	if released := must(shared.Store("one").Reap(ctx)); len(released) > 0 {
		t.Fatal("a holder lost its task for the hour in which the server was not up")
	}
	shared.Now = func() time.Time { return time.Now().Add(time.Hour) }
	if other, own := must(shared.Store("two").Reap(ctx)), must(shared.Store("one").Reap(ctx)); len(other) != 0 || len(own) != 1 {
		t.Fatalf("an hour on, %d tasks of another repository and %d of its own were released", len(other), len(own))
	}
}

func TestAnyTextCanBeStoredAndNoneStandsForAnID(t *testing.T) {
	w := newWorld(t)
	id := w.add()
	if got := must(w.lease(id).End(t.Context(), task.Blocked, "it printed \x00 and \xff")); !strings.HasPrefix(got.Reason, "it printed ") {
		t.Fatalf("got %q", got.Reason)
	}
	for _, prefix := range []string{"-", "%", " ", id[:2] + "-", "\x00"} {
		if _, err := w.Get(t.Context(), prefix); err == nil || !strings.Contains(err.Error(), "there is no task") {
			t.Errorf("%q: %v", prefix, err)
		}
	}
}

func TestTheProcessesOfARunShareItsBudget(t *testing.T) {
	w := newWorld(t)
	w.claim.Run, w.claim.BudgetUSD = "night", 6
	w.spend(w.lease(w.add()), new(2.0), 0)
	w.claim.Holder = "there"
	lease := w.lease(w.add())
	if left := must(lease.Allowance(t.Context())); left.Share.USD != 4 || lease.Task.Process() != "there" {
		t.Fatalf("%s may spend %+v", lease.Task.Process(), left)
	}
	w.claim.Holder = "elsewhere"
	w.wantDenied(w.add(), "reserved the rest")
	if spent := must(w.SpentBy(t.Context(), "night", w.now)); spent.USD != 2 {
		t.Fatalf("the run has spent %+v", spent)
	}
}

func TestATrackCompletesOnlyBesideTheTracksThatItWasJudgedWith(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	track := func(path string) *task.Lease {
		scope := referee.Scope{Paths: []string{path}}
		return w.lease(must(w.Add(ctx, task.Task{Project: "shop", Posture: "fixer", Spec: task.Spec{Scope: scope}})).ID)
	}
	first, second := track("a"), track("b")
	known := must(w.OfProject(ctx, "shop"))
	must(first.Complete(ctx, "first", referee.Receipt{Head: "one"}, known...))
	if got := must(second.Complete(ctx, "second", referee.Receipt{Head: "two"}, known...)); !got.Status.Leased() {
		t.Fatalf("it is %s, and has not met the first", got.Status)
	}
	if got := must(second.Complete(ctx, "second", referee.Receipt{Head: "two"}, must(w.OfProject(ctx, "shop"))...)); got.Status != task.Completed {
		t.Fatalf("it is %s", got.Status)
	}
}
