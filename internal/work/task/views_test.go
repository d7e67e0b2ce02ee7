package task_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

// verify takes a task through one passing attempt that costs a dollar.
func (w *world) verify(id string) {
	ctx, lease := w.t.Context(), w.lease(id)
	ok(must(lease.Record(ctx, must(lease.Begin(ctx)), "")).Charge(ctx, new(1.0), 0))
	must(lease.Complete(ctx, "branch", referee.Receipt{Passed: true, Head: "commit-" + id}))
}

func idsOf(tasks []task.Task) (ids []string) {
	for _, t := range tasks {
		ids = append(ids, t.ID)
	}
	return ids
}

func TestPagesFilterAndCount(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	a, b, c := w.add(), w.add(), w.add()
	lint := must(w.Add(ctx, task.Task{Type: "Lint_X", Title: "Tidy"})).ID
	must(w.Cancel(ctx, "", b))
	for _, test := range []struct {
		statuses, types []string
		window          task.Window
		want            []string
		total           int
	}{
		{nil, nil, task.Window{}, []string{lint, c, b, a}, 4},
		{nil, nil, task.Window{Offset: 1, Limit: 2}, []string{c, b}, 4},
		{nil, nil, task.Window{Offset: 9, Limit: 2}, nil, 4},
		{[]string{"PENDING", "pending"}, nil, task.Window{Limit: 2}, []string{lint, c}, 3},
		{[]string{"cancelled", "pending"}, []string{"request"}, task.Window{}, []string{c, b, a}, 3},
		{nil, []string{"lint_x", "other"}, task.Window{}, []string{lint}, 1},
		{nil, []string{"lint", "LINT%", ""}, task.Window{}, nil, 0},
	} {
		page := must(w.Newest(ctx, must(task.ParseFilter(test.statuses, test.types)), test.window))
		if !cmp.Equal(idsOf(page.Items), test.want) || page.Total != test.total {
			t.Errorf("%+v: got %v of %d", test, idsOf(page.Items), page.Total)
		}
	}
	if page := must(w.Oldest(ctx, task.Filter{}, task.Window{Offset: 1, Limit: 2})); !cmp.Equal(idsOf(page.Items), []string{b, c}) {
		t.Errorf("the oldest are %v", idsOf(page.Items))
	}
}

func TestBriefsSayWhatWholeTasksDo(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	done, open, dropped := w.add(), w.add(), w.add()
	w.add(done, open, dropped)
	w.add(done, dropped)
	must(w.Add(ctx, task.Task{Title: strings.Repeat("é", 300)}))
	w.verify(done)
	w.verify(dropped)
	must(w.Reject(ctx, strings.Repeat("no ", 2000), dropped))

	var want []task.Brief
	for _, whole := range must(w.List(ctx)) {
		want = append(want, whole.Brief())
	}
	for limit, items := range map[int][]task.Brief{0: want, 2: want[4:]} {
		if diff := cmp.Diff(task.Page[task.Brief]{Items: items, Total: 6}, must(w.Briefs(ctx, task.Filter{}, limit))); diff != "" {
			t.Errorf("limit %d: %s", limit, diff)
		}
	}
}

func TestEveryPageOfALogIsThatPartOfTheWhole(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id := w.add()
	lease := w.lease(id)
	for i, turns := range []int{12, 0, 5, 7} {
		recorder := must(lease.Record(ctx, must(lease.Begin(ctx)), "."))
		for n := range turns {
			before := must(w.StateDigest(ctx))
			ok(recorder.Add(ctx, agent.Turn{Kind: agent.ToolUse, Tool: "Bash", Text: fmt.Sprint(n)}))
			if must(w.StateDigest(ctx)) == before {
				t.Errorf("the digest misses turn %d of attempt %d", n, i+1)
			}
		}
		if i < 3 {
			ok(lease.Conclude(ctx, task.Verdict{Outcome: task.Interrupted}))
		}
	}
	whole := must(w.Log(ctx, id))
	var shape []string
	for _, m := range whole {
		if m.Conversation != nil {
			shape = append(shape, fmt.Sprint(m.Attempt, ":", m.TurnCount))
		} else {
			shape = append(shape, fmt.Sprint(m.Attempt, "=", m.TotalTurns))
		}
	}
	if diff := cmp.Diff([]string{"1:5", "1:5", "1:2", "1=12", "2=0", "3:5", "3=5", "4:5", "4:2"}, shape); diff != "" {
		t.Fatal(diff)
	}
	for offset := -len(whole) - 1; offset <= len(whole)+1; offset++ {
		for limit := 1; limit <= len(whole); limit += 2 {
			from := min(offset, len(whole))
			if offset < 0 {
				from = max(0, len(whole)+offset)
			}
			want := task.Page[task.Moment]{Items: whole[from:min(from+limit, len(whole))], Total: len(whole)}
			if diff := cmp.Diff(want, must(w.LogPage(ctx, id, task.Window{Offset: offset, Limit: limit}))); diff != "" {
				t.Fatalf("offset %d, limit %d: %s", offset, limit, diff)
			}
		}
	}
}

func TestSendingBackIsNoConflictAndRenewsTheBudget(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.claim.Config.Work.BudgetUSDPerTask = 1
	id := w.add()
	for range 4 {
		w.verify(id)
		if _, err := w.Revise(ctx, id, " \n"); err == nil {
			t.Fatal("a change went back with no note")
		}
		if sent := must(w.Revise(ctx, id, "shorter")); sent.Status != task.Pending || sent.Draft != "commit-"+id || sent.DraftReady {
			t.Fatalf("%+v", sent)
		}
	}
	if notes := must(w.Notes(ctx, must(w.Get(ctx, id)))); len(notes) != 4 || notes[0].Text != "shorter" {
		t.Errorf("the notes are %+v", notes)
	}
	if left := must(w.lease(id).Allowance(ctx)); left.BudgetSpent {
		t.Errorf("%+v", left)
	}
}

func TestHistoryPutsEachThingInItsPeriod(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	start := w.now
	w.now = start.Add(time.Hour)
	kept, dropped, waiting := w.add(), w.add(), w.add()
	w.verify(kept)
	w.verify(dropped)
	must(w.Queue(ctx, task.Scan{Commit: "scanned"}))
	w.now = start.Add(2 * time.Hour)
	w.verify(waiting)
	must(w.lease(w.add()).End(ctx, task.Failed, "no luck"))
	must(w.Accept(ctx, []task.Landing{{Task: kept}}))
	must(w.Reject(ctx, "", dropped))

	at := func(hours time.Duration) time.Time { return start.Add(hours * time.Hour) }
	want := []task.Period{
		{Start: task.Stamp{Time: at(0)}},
		{Start: task.Stamp{Time: at(1)}, Defects: new(0), Verified: 2, Accepted: 1, Rejected: 1, Spent: task.Spend{USD: 2}},
		{Start: task.Stamp{Time: at(2)}, Defects: new(0), Verified: 1, Spent: task.Spend{USD: 1}},
	}
	if diff := cmp.Diff(want, must(w.History(ctx, []time.Time{at(0), at(1), at(2), at(3)}))); diff != "" {
		t.Error(diff)
	}
}

func TestHistoryCountsNoFailureAsAFixAndFallsWhenARepairLands(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	start := w.now
	defects := []check.Finding{{ID: "a", Tier: check.Defect}, {ID: "b", Tier: check.Defect}, {ID: "c", Tier: check.Advice}}
	repair := must(w.Add(ctx, task.Task{Type: "LINK", Origin: task.FromPerson, Spec: task.Spec{Findings: defects}})).ID
	failed, unwanted := w.add(), w.add()
	must(w.Queue(ctx, task.Scan{Commit: "first", Defects: 5}))
	w.verify(repair)
	w.verify(unwanted)
	must(w.lease(failed).End(ctx, task.Failed, "no luck"))
	must(w.Cancel(ctx, "", failed, unwanted))

	bounds := []time.Time{start, start.Add(time.Hour)}
	for _, step := range []func(){
		func() { must(w.Accept(ctx, []task.Landing{{Task: repair}})) },
		func() { must(w.Queue(ctx, task.Scan{Commit: "second", Defects: 1, Partial: true})) },
		func() { must(w.Queue(ctx, task.Scan{Commit: "second", Defects: 2})) },
	} {
		w.now = w.now.Add(time.Hour)
		bounds = append(bounds, w.now.Add(time.Hour))
		step()
	}
	var got []int
	history := must(w.History(ctx, bounds))
	for _, p := range history {
		got = append(got, *p.Defects)
	}
	if !cmp.Equal(got, []int{5, 3, 3, 2}) || history[0].Verified != 2 {
		t.Errorf("the open defects are %v, and %d fixes are verified", got, history[0].Verified)
	}
}

func TestTheThrottleGivesTheReasonThatAClaimIsGiven(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	w.claim.Config.Work.BudgetUSDPerDay = 1
	first, second := w.add(), w.add()
	if held := must(w.Throttle(ctx, w.claim.Config)).Held; len(held) > 0 {
		t.Errorf("nothing has run, and %v", held)
	}
	w.verify(first)
	_, denial := w.try(second)
	if got := must(w.Throttle(ctx, w.claim.Config)); got.Spent.USD != 1 || !cmp.Equal(got.Held, []task.Hold{{Reason: denial.Reason}}) {
		t.Errorf("the throttle is %+v, and a claim is told %q", got, denial.Reason)
	}
}

func TestPrerequisitesAreTheDependenciesThatStillWait(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	landed := w.add()
	first := w.add(landed)
	second := w.add(first)
	last := w.add(second, first)
	for _, id := range []string{landed, first, second, last} {
		w.verify(id)
	}
	must(w.Accept(ctx, []task.Landing{{Task: landed}}))
	if got := idsOf(must(w.Prerequisites(ctx, must(w.Get(ctx, last))))); !cmp.Equal(got, []string{first, second}) {
		t.Errorf("got %v, want %s and %s", got, first, second)
	}
}

func TestFeedbackOnAPullRequestIsTheLastRevision(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id := w.add()
	w.verify(id)
	must(w.Revise(ctx, id, "from the person"))
	w.verify(id)
	proposed := must(w.Propose(ctx, []task.Landing{{Task: id, Commit: "pushed"}}, "https://example.com/pull/1", task.Proposal{}, nil))
	must(w.Rework(ctx, proposed[0], task.Rework{Setback: task.Setback{Reason: "a review", Evidence: "from the reviewer"}}))

	note, commit, err := w.LastRevision(ctx, id)
	if err != nil || note != "from the reviewer" || commit != "pushed" {
		t.Errorf("got %q on %q, and %v", note, commit, err)
	}
}

func TestAnExportHasTheJSONOfWholeTasks(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	first := must(w.Add(ctx, task.Task{Type: "LINT", Title: "Tidy", Project: "p", Spec: task.Spec{Kind: referee.Refactor, Body: "More"}})).ID
	w.verify(first)
	var many []task.Task
	for i := range 450 {
		many = append(many, task.Task{Type: task.Request, Source: fmt.Sprint(i), DependsOn: []string{fmt.Sprint(i - 1)}})
	}
	must(w.Cancel(ctx, "not needed", must(w.AddAll(ctx, many))[300].ID))

	asLines := func(tasks []task.Task) (lines []byte) {
		for _, t := range tasks {
			lines = append(append(lines, must(json.Marshal(t))...), '\n')
		}
		return lines
	}
	for _, filter := range []task.Filter{{}, {Statuses: []task.Status{task.Pending}}, {Types: []string{"lint"}}, {Types: []string{"none"}}} {
		for _, limit := range []int{0, 201} {
			want := must(w.Newest(ctx, filter, task.Window{Limit: limit})).Items
			slices.Reverse(want)
			if got := slices.Concat(must(w.Export(ctx, filter, limit, asLines))...); !bytes.Equal(got, asLines(want)) {
				t.Errorf("%+v, at most %d: %s", filter, limit, cmp.Diff(string(asLines(want)), string(got)))
			}
		}
	}
}
