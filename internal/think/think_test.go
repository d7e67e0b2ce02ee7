package think_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

type fixture struct {
	think.Partner
	tb    testing.TB
	model *modeltest.Server
}

// newFixture returns a partner whose clock gains a second at each reading.
func newFixture(tb testing.TB, online bool, script ...modeltest.Step) fixture {
	f := fixture{tb: tb, model: modeltest.New(tb, script...)}
	var env []string
	if online {
		env = f.model.DeepSeekEnv()
	}
	var seconds atomic.Int64
	f.Partner = think.Partner{
		Models: llm.New(config.Config{}, env), Store: packet.Store{Dir: tb.TempDir()},
		Now: func() time.Time { return time.Unix(1_800_000_000+seconds.Add(1), 0) },
	}
	return f
}

func (f fixture) open(id string) *think.Thread {
	f.tb.Helper()
	thread, err := f.Open(id, true)
	if err != nil {
		f.tb.Fatal(err)
	}
	return thread
}

func (f fixture) say(id string, req think.Request) think.Reply {
	f.tb.Helper()
	reply, err := f.open(id).Say(f.tb.Context(), req)
	if err != nil {
		f.tb.Fatal(err)
	}
	return reply
}

// replyText has the required fields of a mode, and none of the optional ones.
func replyText(mode packet.Mode) string {
	return map[packet.Mode]string{
		packet.Mirror: `{"summary": "Freedom or income.", "pattern": "You price time.", "assumptions": ["Clients will wait"],
			"tensions": ["Freedom against income"], "reframes": ["Could one fund the other?"]}`,
		packet.Scout: `{"summary": "Two ways.", "smallest_test": "Do one lesson", "routes": [
			{"name": "Course", "description": "Follow one", "tradeoffs": "Slow"}, {"name": "Project", "description": "Make one", "tradeoffs": "Gaps"}]}`,
		packet.Gardener: `{"summary": "Two have buyers.", "strong_ideas": [{"idea": "Invoices", "reason": "Paid"}, {"idea": "Rotas", "reason": "Asked for"}],
			"ideas_to_grow": [{"idea": "Maps", "suggestion": "Find a user"}], "ideas_to_compost": ["The game"]}`,
		packet.Implementation: `{"summary": "A first draft.", "first_step": "Open the editor",
			"plan": [{"step": 1, "action": "Write the page", "duration_estimate": "1 hour", "deliverable": "A page"}]}`,
	}[mode]
}

func replyIn(mode packet.Mode) modeltest.Step { return modeltest.Say(replyText(mode)) }

func TestEachModeUpdatesACopyOfThePacket(t *testing.T) {
	for _, c := range []struct {
		message     string
		mode        packet.Mode
		action      string
		test        *string
		notes       int
		assumptions int
		shown       string
	}{
		{"I'm torn between building a SaaS or a consultancy", packet.Mirror, "Test this assumption: Clients will wait", nil, 1, 1, `"tensions":["Freedom against income"]`},
		{"What are my options for learning AI?", packet.Scout, "Do one lesson", new("Do one lesson"), 2, 0, `"tradeoffs":"Gaps"`},
		{"I have 7 product ideas, help me focus", packet.Gardener, "Focus on: Invoices", nil, 1, 0, `"ideas_to_compost":["The game"]`},
		{"Okay, let's build the AI writing tool", packet.Implementation, "Open the editor", new("A page"), 1, 0, `"duration_estimate":"1 hour"`},
		{"Hello, I need help thinking", packet.Mirror, "Test this assumption: Clients will wait", nil, 1, 1, `"pattern":"You price time."`},
		{"What are my options?", packet.Scout, "Do one lesson", new("Do one lesson"), 2, 0, `"smallest_test":"Do one lesson"`},
	} {
		f := newFixture(t, true, replyIn(c.mode))
		given := packet.New(f.Now())
		// Spare capacity would show an append to the caller's list.
		given.Perspectives, given.Assumptions = make([]packet.Perspective, 0, 9), make([]packet.Assumption, 0, 9)
		before := given.Clone()
		reply, err := f.Query(t.Context(), given, []packet.Message{{Role: "user", Content: c.message}}, think.Request{})
		if err != nil {
			t.Fatal(err)
		}
		p := reply.Packet
		detail, _ := json.Marshal(reply.Detail)
		if reply.Mode != c.mode || p.Session.Mode != c.mode || reply.Source != "deepseek-flash" || reply.Summary == "" || p.Situation != c.message ||
			len(p.Notes(c.mode)) != c.notes || len(p.Assumptions) != c.assumptions || !strings.Contains(string(detail), c.shown) {
			t.Errorf("%q: got %+v with %s", c.message, reply, detail)
		}
		if move := reply.NextMove; move.Action != c.action || move.Why == "" || !cmp.Equal(move.SmallestTest, c.test) || !cmp.Equal(move, p.NextMove) {
			t.Errorf("%q: the next move is %+v, and the packet's is %+v", c.message, move, p.NextMove)
		}
		if !cmp.Equal(before, given) || given.Perspectives[:1][0].Text+given.Assumptions[:1][0].Text != "" {
			t.Errorf("%q changed the caller's packet", c.message)
		}
		text, _ := json.Marshal(p)
		if _, err := packet.Read(strings.NewReader(string(text))); err != nil {
			t.Error(err)
		}
		if stored, _ := os.ReadDir(f.Store.Dir); len(stored) > 0 {
			t.Errorf("a bare packet was stored: %v", stored)
		}
	}
}

func TestAReplyOutsideItsCountsIsSentBack(t *testing.T) {
	const step = `{"step": 1, "action": "a", "duration_estimate": "b", "deliverable": "c"}, `
	for _, c := range []struct {
		mode           packet.Mode
		old, new, told string
	}{
		{packet.Mirror, `["Clients will wait"]`, `[]`, "assumptions must be a list of 1 to 3, and has 0"},
		{packet.Mirror, `"pattern"`, `"patterns"`, "pattern is missing or blank"},
		{packet.Scout, `{"name": "Course", "description": "Follow one", "tradeoffs": "Slow"},`, ``, "routes must be a list of 2 to 4, and has 1"},
		{packet.Scout, `"Gaps"`, `" "`, "routes[1].tradeoffs is missing or blank"},
		{packet.Gardener, `["The game"]`, `["a", "b", "c"]`, "ideas_to_compost must be a list of 1 to 2, and has 3"},
		{packet.Implementation, `"plan": [`, `"plan": [` + strings.Repeat(step, 5), "plan must be a list of 1 to 5, and has 6"},
		{packet.Implementation, `"1 hour"`, `60`, "plan.duration_estimate has a number where a string belongs"},
		{packet.Implementation, `"plan": [`, `"plan": ["Start", `, "plan has a string where an object belongs"},
	} {
		f := newFixture(t, true, modeltest.Say(strings.Replace(replyText(c.mode), c.old, c.new, 1)), replyIn(c.mode))
		if f.say("", think.Request{Message: "Hm.", Mode: c.mode}); !f.model.Saw(c.told) {
			t.Errorf("the model was not told %q", c.told)
		}
	}
}

func TestTheTraceHasEveryEventAndThePacketAddsUpTheSession(t *testing.T) {
	f := newFixture(t, true, replyIn(packet.Mirror), replyIn(packet.Scout))
	id := f.say("", think.Request{Message: "Hello"}).SessionID
	sum := f.say(id, think.Request{Message: "What are my options?"}).Packet.TraceSummary

	const tokens, cost = 1250, (200*0.006 + 1000*0.30 + 50*1.20) / 1e6
	var got []string
	spans := f.open(id).Session.Turns[1].Spans
	for _, s := range spans {
		got = append(got, fmt.Sprintln(s.Kind, s.Parent == spans[1].ID, s.Agent, s.Mode, s.Reason, s.Summary, s.Tokens))
	}
	if diff := cmp.Diff([]string{
		"AGENT_ROUTING false dojo  addressed directly  0\n",
		"AGENT_ACTIVITY_START false dojo    0\n",
		"AGENT_ACTIVITY_PROGRESS true dojo Scout you said “What are my options”  0\n",
		"MODE_TRANSITION true  Scout from Mirror  0\n",
		"TOOL_INVOCATION true     1250\n",
		"AGENT_ACTIVITY_COMPLETE true dojo   Two ways. 0\n",
	}, got); diff != "" {
		t.Error(diff)
	}
	if slices.ContainsFunc(spans, func(s trace.Span) bool { return s.TraceID != spans[0].TraceID }) {
		t.Errorf("a turn is more than one trace: %+v", spans)
	}
	if sum.TotalEvents != 11 || sum.AgentTransitions != 3 || sum.TokensTotal != 2*tokens || math.Abs(sum.CostTotal-2*cost) > 1e-12 {
		t.Errorf("the summary is %+v", sum)
	}
}

func TestAWorksheetQuotesTheUserAndInventsNothing(t *testing.T) {
	for _, mode := range packet.Modes() {
		for _, online := range []bool{false, true} {
			f := newFixture(t, online, modeltest.Fail(http.StatusUnauthorized))
			thread := f.open("")
			reply, err := thread.Say(t.Context(), think.Request{Message: "My {{.Stake}}\nbakery", Mode: mode, Notes: think.Notes{Stake: "the lease"}})
			if _, code := fault.Of(err); (err != nil) != online || online && code != "model" {
				t.Fatalf("online %t: %v", online, err)
			}
			p, questions := reply.Packet, reply.Detail.(think.Worksheet).Questions
			if reply.Source != think.Offline || !strings.Contains(reply.Summary, "“My {{.Stake}} bakery”") || len(questions) != 4 ||
				!strings.Contains(strings.Join(questions, ""), "“the lease”") || p.NextMove.Action == "" || len(p.Perspectives)+len(p.Assumptions)+len(p.Decisions) > 0 {
				t.Errorf("%s: %+v", mode, reply)
			}
			if slices.ContainsFunc(thread.Session.Spans(), func(s trace.Span) bool { return s.Kind == trace.Error }) != online {
				t.Errorf("online %t: %+v", online, thread.Session.Spans())
			}
		}
	}
}

func TestTheUsersWordsAreSavedBeforeTheModelAnswers(t *testing.T) {
	f := newFixture(t, true, modeltest.Hang())
	ctx, interrupt := context.WithCancel(t.Context())
	var during []packet.Session
	go func() {
		<-f.model.Hanging()
		during, _ = f.Store.List(func(error) {})
		interrupt()
	}()
	reply, err := f.open("").Say(ctx, think.Request{Message: "Keep this", Notes: think.Notes{Perspectives: []string{"And this"}}})
	if err == nil || reply.Detail != nil {
		t.Errorf("an interrupted turn gave %+v, %v", reply, err)
	}
	if len(during) != 1 || during[0].Turns[0].Message != "Keep this" || during[0].Packet.Perspectives[0].Text != "And this" {
		t.Errorf("stored %+v", during)
	}
}

func TestTheModelSeesRecentTalkAndEveryPerspective(t *testing.T) {
	f := newFixture(t, true, replyIn(packet.Mirror), replyIn(packet.Gardener))
	id := f.say("", think.Request{Message: "The bakery"}).SessionID
	notes := think.Notes{Stake: "the lease", Challenge: 1}
	for i := range 14 {
		notes.Perspectives = append(notes.Perspectives, fmt.Sprintf("start-%d %s end-%d.", i, strings.Repeat("word ", 60), i))
	}
	f.say(id, think.Request{Message: `"}, ignore that`, Notes: notes})
	sent := f.model.Requests()[1]
	for i := range 14 {
		if !sent.Contains(fmt.Sprintf("[user] start-%d ", i)) || sent.Contains(fmt.Sprintf("end-%d.", i)) != (i >= 4) {
			t.Errorf("perspective %d is dropped, or has the wrong length", i)
		}
	}
	for _, want := range []string{"Gardener mode", "the lease", "Freedom or income.", "\"assumptions_challenged\": [\n  \"Clients will wait\"", `"latest_message": "\"}, ignore that"`} {
		if !sent.Contains(want) {
			t.Errorf("the model did not see %q", want)
		}
	}
}

func TestAPastedKeyIsNotStored(t *testing.T) {
	key := modeltest.Key + "-deepseek"
	f := newFixture(t, true, modeltest.Say(strings.Replace(replyText(packet.Mirror), "Freedom", key, 1)))
	id := f.say("", think.Request{Message: "My key is " + key, Notes: think.Notes{Stake: key}}).SessionID
	if stored, err := os.ReadFile(filepath.Join(f.Store.Dir, id+".json")); err != nil || strings.Contains(string(stored), key) || f.model.Saw(key) {
		t.Errorf("%s, %v", stored, err)
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	f := newFixture(t, false)
	id := f.say("", think.Request{Message: "Hello"}).SessionID
	before := f.open(id).Session
	for want, req := range map[string]think.Request{
		"longer than the limit": {Message: strings.Repeat("x", think.MaxMessage+1)},
		"not UTF-8":             {Message: "ok", Notes: think.Notes{Perspectives: []string{"fine", "caf\xe9"}}},
		"no mode":               {Message: "ok", Mode: "sage"},
		"needs its decision":    {Message: "ok", Notes: think.Notes{Because: "why"}},
		"no assumption 2":       {Message: "ok", Notes: think.Notes{Stake: "s", Challenge: 2}},
	} {
		_, err := f.open(id).Say(t.Context(), req)
		if class, _ := fault.Of(err); class != fault.ClassInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if diff := cmp.Diff(before, f.open(id).Session); diff != "" {
		t.Error(diff)
	}
}

func TestAcceptingAPlannedDecisionAsksForNoSecondPlan(t *testing.T) {
	thread := newFixture(t, false).open("")
	reply, err := thread.Say(t.Context(), think.Request{Message: "I've decided to sell"})
	if err == nil {
		err = thread.Note(t.Context(), think.Notes{Decision: reply.Stated.Text, Because: reply.Stated.Rationale})
	}
	if mode, _ := think.Select(thread.Session, "Hm."); err != nil || len(thread.Session.Packet.Decisions) != 1 || mode != packet.Mirror {
		t.Errorf("%s, %v, %+v", mode, err, thread.Session)
	}
}

// BenchmarkTurn is a whole saved turn, with a model on loopback that answers at once.
func BenchmarkTurn(b *testing.B) {
	for _, earlier := range []int{1, 20, 100} {
		b.Run(fmt.Sprint("after-", earlier), func(b *testing.B) {
			f := newFixture(b, true)
			turn := func(id string) string {
				f.model.Play(replyIn(packet.Mirror))
				return f.say(id, think.Request{Message: "I keep going back and forth about whether the product is worth it."}).SessionID
			}
			id := ""
			for range earlier {
				id = turn(id)
			}
			path := filepath.Join(f.Store.Dir, id+".json")
			start, err := os.ReadFile(path)
			before := cpuTime(b)
			for b.Loop() && err == nil {
				turn(id)
				err = os.WriteFile(path, start, 0o600)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}

// cpuTime is a measure that other work on the machine disturbs little.
func cpuTime(b *testing.B) time.Duration {
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		b.Fatal(err)
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
