package task_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/work/task"
)

// A world is a store on a clock that the test moves.
type world struct {
	*task.Store
	t     *testing.T
	now   time.Time
	claim task.Claim
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, now: time.Date(2130, 1, 1, 23, 0, 0, 0, time.UTC)}
	w.claim = task.Claim{Holder: "here", Since: w.now, Agent: "claude", ReportsCost: true, Config: config.Default()}
	clock := func() time.Time { return w.now }
	if url := os.Getenv(serverVariable); url != "" {
		shared := must(task.Connect(t.Context(), url))
		t.Cleanup(func() { ok(shared.Close()) })
		shared.Now = clock
		w.Store = shared.Store("example.com/" + rand.Text())
		return w
	}
	w.Store = must(task.Open(t.Context(), filepath.Join(t.TempDir(), "odd ?#% name", "dojo.db"), clock))
	t.Cleanup(func() { ok(w.Close()) })
	return w
}

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func (w *world) add(after ...string) string {
	return must(w.Add(w.t.Context(), task.Task{Type: task.Request, Title: "Do it", Posture: "fixer", Origin: task.FromPerson, DependsOn: after})).ID
}

func (w *world) try(id string) (*task.Lease, *task.Denial) {
	lease, denial, err := w.Claim(w.t.Context(), id, w.claim)
	ok(err)
	return lease, denial
}

func (w *world) lease(id string) *task.Lease {
	w.t.Helper()
	lease, denial := w.try(id)
	if denial != nil {
		w.t.Fatalf("denied: %s", denial.Reason)
	}
	return lease
}

func (w *world) wantDenied(id, reason string) {
	w.t.Helper()
	if _, denial := w.try(id); denial == nil || !strings.Contains(denial.Reason, reason) {
		w.t.Fatalf("got %+v, want a denial with %q", denial, reason)
	}
}

func (w *world) complete(id string) {
	must(w.lease(id).Complete(w.t.Context(), "branch", referee.Receipt{Passed: true, Head: "commit"}))
}

func (w *world) spend(lease *task.Lease, usd *float64, tokens int64) {
	ok(must(lease.Record(w.t.Context(), must(lease.Begin(w.t.Context())), "")).Charge(w.t.Context(), usd, tokens))
	must(lease.End(w.t.Context(), task.Pending, ""))
}

func (w *world) queue(findings ...check.Finding) task.Queued {
	scan := task.Scan{
		Defects: check.Report{Findings: findings}.Count(check.Defect),
		Gone:    must(w.Without(w.t.Context(), findings)),
		Wanted:  findings, Drafts: map[task.Group]task.Task{}, Limits: w.claim.Config.Work,
	}
	for _, f := range findings {
		scan.Drafts[task.GroupOf(f)] = task.Task{Type: f.Type, Path: f.Path, Posture: "weaver"}
	}
	return must(w.Queue(w.t.Context(), scan))
}

func finding(path string) check.Finding { return check.Finding{ID: path, Type: "LINK", Path: path} }

func TestATaskIsNotRetiredOnAScanFromBeforeItWasTakenOn(t *testing.T) {
	w := newWorld(t)
	created := w.queue(finding("running"), finding("returned"), finding("untouched")).Created
	gone := must(w.Without(t.Context(), nil))
	w.lease(created[0].ID)
	must(w.lease(created[1].ID).End(t.Context(), task.Pending, "it was interrupted"))

	retired := must(w.Queue(t.Context(), task.Scan{Gone: gone})).Obsolete
	if len(gone) != 3 || len(retired) != 1 || retired[0].ID != created[2].ID {
		t.Errorf("of %d tasks, it retired %+v", len(gone), retired)
	}
}

func TestARevisionIsNotRetiredByAScanOfAnotherBranch(t *testing.T) {
	w := newWorld(t)
	id := w.queue(finding("README.md")).Created[0].ID
	w.complete(id)
	must(w.Propose(t.Context(), []task.Landing{{Task: id, Commit: "pushed"}}, "https://example.com/pull/1", task.Proposal{}, nil))
	must(w.Revise(t.Context(), id, "link to the guide"))

	if retired := w.queue().Obsolete; len(retired) > 0 {
		t.Errorf("it retired %s: %s", retired[0].ID, retired[0].Reason)
	}
}

func TestAFindingIsNotQueuedTwice(t *testing.T) {
	w := newWorld(t)
	a, b := finding("a.md"), finding("b.md")
	created := w.queue(a, b).Created
	w.complete(created[0].ID)
	w.complete(created[1].ID)
	must(w.Accept(t.Context(), []task.Landing{{Task: created[0].ID}}))
	must(w.Reject(t.Context(), "no", created[1].ID))
	if q := w.queue(a, b); len(q.Created) != 0 || len(q.Held) != 1 || q.Held[0].Findings != 1 {
		t.Fatalf("within the hour: %+v", q)
	}
	w.now = w.now.Add(time.Hour)
	if q := w.queue(a, b); len(q.Created) != 1 || q.Created[0].Path != "a.md" {
		t.Fatalf("after the hour only the accepted one may return: %+v", q)
	}
}

func TestCriticalFindingsGoFirstAndFixesAreExempt(t *testing.T) {
	w := newWorld(t)
	w.claim.Config.Work.MaxPerModuleHour = 1
	urgent, fixable, rest := finding("docs/z.md"), finding("docs/f.md"), finding("docs/f.md")
	urgent.Signal, fixable.Fix, rest.ID = check.Critical, &check.Fix{}, "rest"
	all := []check.Finding{finding("docs/a.md"), fixable, rest, urgent}
	q := w.queue(all...)
	var got []string
	for _, created := range q.Created {
		got = append(got, fmt.Sprint(created.Path, " ", created.Origin, " ", len(created.DependsOn)))
	}
	if diff := cmp.Diff([]string{"docs/z.md finding 0", "docs/f.md fix 0", "docs/f.md remainder 1"}, got); diff != "" {
		t.Error(diff)
	}
	w.now = q.Held[0].Until.Time
	if q := w.queue(all...); len(q.Created) != 1 || len(q.Held) != 0 {
		t.Errorf("what was held back was not picked up when its time came: %+v", q)
	}
}

func TestADependantWaitsWithTheReason(t *testing.T) {
	w := newWorld(t)
	first := w.add()
	second := w.add(first[:6])
	w.wantDenied(second, "which is pending")
	w.complete(first)
	must(w.Reject(t.Context(), "", first))
	w.wantDenied(second, "which is rejected")
	must(w.Retry(t.Context(), "", first))
	w.complete(first)
	w.lease(second)
}

func TestASilentHolderIsStuckThenDeadThenFenced(t *testing.T) {
	w := newWorld(t)
	id := w.add()
	late := w.lease(id)
	number := must(late.Begin(t.Context()))
	recorder := must(late.Record(t.Context(), number, "/"))
	w.now = w.now.Add(301 * time.Second)
	if len(must(w.Reap(t.Context()))) != 0 || must(w.Actors(t.Context()))[0].Status != task.ActorStuck {
		t.Fatal("after five missed beats the holder is stuck, and keeps its task")
	}
	w.now = w.now.Add(300 * time.Second)
	if len(must(w.Reap(t.Context()))) != 1 || must(w.Actors(t.Context()))[0].Status != task.ActorDead {
		t.Fatal("after ten it is dead, and loses it")
	}

	w.lease(id)
	_, beginErr := late.Begin(t.Context())
	_, completeErr := late.Complete(t.Context(), "late", referee.Receipt{})
	_, endErr := late.End(t.Context(), task.Failed, "")
	for i, err := range []error{
		beginErr, completeErr, endErr, late.Beat(t.Context()), late.Start(t.Context(), "", ""), late.SaveDraft(t.Context(), "", true, task.Account{}),
		late.Conclude(t.Context(), task.Verdict{}), recorder.Add(t.Context(), agent.Turn{}),
	} {
		if !errors.Is(err, task.ErrLeaseLost) {
			t.Errorf("late write %d: got %v", i, err)
		}
	}

	gone := w.claim.Holder
	must(w.Reap(t.Context(), gone))
	w.lease(id)
	if got := must(w.Reap(t.Context(), gone))[0].Status; got != task.Blocked {
		t.Errorf("after a third lost lease the task is %s", got)
	}
}

func TestAHolderKeepsItsTaskWhenTheMachineSleeps(t *testing.T) {
	t.Setenv(serverVariable, "")
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		lease := w.lease(w.add())
		w.now = w.now.Add(8 * time.Hour)
		_, stop := lease.Keep(t.Context())
		defer stop()
		if released := must(w.Reap(t.Context())); len(released) > 0 {
			t.Errorf("it released %+v", released)
		}
	})
}

func TestWorkThatFollowsAFinishedDraftIsSalvaged(t *testing.T) {
	w := newWorld(t)
	id := w.add()
	lease := w.lease(id)
	salvage := func() bool { return must(w.Salvage(t.Context(), id, lease.Task.Lease, "later", workspace.LeftOut{})) }
	ok(lease.SaveDraft(t.Context(), "finished", true, task.Account{}))
	if salvage() {
		t.Fatal("a finished draft was replaced, though no agent has worked since")
	}
	must(lease.Record(t.Context(), must(lease.Begin(t.Context())), "/"))
	if !salvage() {
		t.Error("an agent's work was dropped for an older draft")
	}
}

func TestARetryKeepsWorkThatWasCutShort(t *testing.T) {
	for unfinished, want := range map[string]string{"it ran out of budget": "draft", "": ""} {
		w := newWorld(t)
		lease := w.lease(w.add())
		ok(lease.SaveDraft(t.Context(), "draft", true, task.Account{Author: referee.Author{Unfinished: unfinished}}))
		must(lease.End(t.Context(), task.Failed, "it was refused"))
		if got := must(w.Retry(t.Context(), "", lease.Task.ID))[0].Draft; got != want {
			t.Errorf("after %q the draft is %q, want %q", unfinished, got, want)
		}
	}
}

func TestATaskAfterAnObsoleteOneBuildsOnWhatThatWouldHave(t *testing.T) {
	w := newWorld(t)
	first := w.add()
	w.complete(first)
	needless := w.add(first)
	must(w.lease(needless).End(t.Context(), task.Obsolete, "there is nothing to do"))

	added, edited := w.add(needless), w.add()
	must(w.Edit(t.Context(), edited, func(t *task.Task) error {
		t.DependsOn = []string{needless}
		return nil
	}))
	for _, later := range must(w.Some(t.Context(), []string{added, edited})) {
		if beneath := must(w.Beneath(t.Context(), later)); len(beneath) != 1 || beneath[0].ID != first {
			t.Errorf("it builds on %+v", beneath)
		}
	}
}

func TestAThirdConflictBlocks(t *testing.T) {
	w := newWorld(t)
	id := w.add()
	for _, want := range []task.Status{task.Pending, task.Pending, task.Blocked} {
		w.complete(id)
		if got := must(w.SendBack(t.Context(), id, task.Setback{Reason: "it conflicts"})); got.Status != want || got.Commit != "commit" {
			t.Fatalf("got %+v, want %s with its commit", got, want)
		}
	}
}

func TestClaimsReserveTheBudgets(t *testing.T) {
	w := newWorld(t)
	w.claim.Config.Work.BudgetUSDPerDay = 8
	ids := []string{w.add(), w.add(), w.add()}
	first, second := w.lease(ids[0]), w.lease(ids[1])
	if a, b := must(first.Allowance(t.Context())), must(second.Allowance(t.Context())); a.Share.USD != 5 || b.Share.USD != 3 {
		t.Fatalf("the shares are %v and %v", a.Share, b.Share)
	}
	w.wantDenied(ids[2], "reserved")

	w.spend(first, new(4.0), 0)
	again := w.lease(ids[0])
	if got := must(again.Allowance(t.Context())).Share.USD; got != 1 {
		t.Fatalf("after a requeue the task has $%v left, want 1", got)
	}
	w.spend(again, new(1.0), 0)
	// A run that was stopped before it reported a cost is not free.
	w.spend(second, nil, 200_000)
	w.now = w.now.Add(2 * time.Hour) // past midnight
	w.wantDenied(ids[2], "budget_usd_per_day")
	w.now = w.now.Add(23 * time.Hour)
	if !must(w.lease(ids[0]).Allowance(t.Context())).BudgetSpent {
		t.Error("a new day renewed the task's own budget")
	}
}

func TestTokensCapAnAgentThatReportsNoCost(t *testing.T) {
	w := newWorld(t)
	w.claim.ReportsCost, w.claim.Config.Work.TokensPerDay = false, 1000
	id := w.add()
	w.spend(w.lease(id), nil, 1000)
	w.wantDenied(id, "tokens_per_day")
}

func TestTokensCapAModelWithNoKnownPrice(t *testing.T) {
	w := newWorld(t)
	w.spend(w.lease(w.add()), new(0.0), w.claim.Config.Work.TokensPerDay)
	w.wantDenied(w.add(), "tokens_per_day")
}

func TestAFaultPausesEveryRunningProcess(t *testing.T) {
	w := newWorld(t)
	id := w.add()
	w.now = w.now.Add(time.Second)
	lease, down := w.lease(w.add()), agent.Fault{Kind: agent.Outage, Message: "it is down"}
	ok(lease.Pause(t.Context(), lease.Task.Agent, down))
	must(lease.End(t.Context(), task.Pending, ""))
	if err := lease.Pause(t.Context(), lease.Task.Agent, down); !errors.Is(err, task.ErrLeaseLost) {
		t.Fatalf("a lease that has ended paused the provider: %v", err)
	}
	w.wantDenied(id, "it is down")
	w.now = w.now.Add(5 * time.Minute)
	w.lease(id)
}

func TestConversationsComeInFives(t *testing.T) {
	w := newWorld(t)
	id := w.add()
	lease := w.lease(id)
	recorder := must(lease.Record(t.Context(), must(lease.Begin(t.Context())), "/repo"))
	for range 7 {
		ok(recorder.Add(t.Context(), agent.Turn{Kind: agent.ToolUse, Tool: "Bash", Text: "cd docs", Cwd: "/repo/docs"}))
	}
	log := must(w.Log(t.Context(), id))
	if len(log) != 2 || log[0].TurnCount != 5 || log[1].TurnCount != 2 || log[1].BatchIndex != 1 || !slices.Equal(log[1].ToolsUsed, []string{"Bash"}) {
		t.Fatalf("while it streams: %+v", log)
	}
	if actor := must(w.Actors(t.Context()))[0]; actor.Cwd != "/repo/docs" || actor.Task != id {
		t.Errorf("got %+v", actor)
	}
	w.now = w.now.Add(3 * time.Second)
	must(lease.Complete(t.Context(), "branch", referee.Receipt{}))
	if diff := cmp.Diff(&task.Completion{Status: task.Passed, DurationSeconds: 3, TotalTurns: 7}, must(w.Log(t.Context(), id))[2].Completion); diff != "" {
		t.Error(diff)
	}
}
