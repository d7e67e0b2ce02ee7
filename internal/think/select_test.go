package think_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

func TestOrdinaryPhrasingsSelectTheirMode(t *testing.T) {
	table, err := os.ReadFile("testdata/phrasings.txt")
	if err != nil {
		t.Fatal(err)
	}
	var want packet.Mode
	for line := range strings.Lines(string(table)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			want = packet.Mode(strings.Trim(line, "[]"))
		default:
			for _, typed := range []string{line, strings.ToUpper(line), strings.ReplaceAll(line, "'", "’"), strings.ReplaceAll(line, " ", "\u00a0 ")} {
				if got, reason := think.Select(packet.Session{}, typed); got != want {
					t.Errorf("%q selects %s, since %s; want %s", typed, got, reason, want)
					break
				}
			}
		}
	}
}

func TestTheReasonQuotesTheCueAsTyped(t *testing.T) {
	if _, reason := think.Select(packet.Session{}, "Fine. LET’S just build the thing"); reason != "you said “LET’S just build”" {
		t.Error(reason)
	}
}

func TestAStateRuleFiresOncePerChange(t *testing.T) {
	ideas := func(n int) think.Request {
		return think.Request{Message: "Hm.", Notes: think.Notes{Perspectives: strings.Fields(strings.Repeat("idea ", n))}}
	}
	quiet, decide := ideas(0), think.Request{Message: "Hm.", Notes: think.Notes{Decision: "Build it"}}
	steps := []struct {
		req  think.Request
		want packet.Mode
	}{
		{quiet, packet.Mirror},
		{ideas(1), packet.Scout}, {quiet, packet.Mirror},
		// Scout's own routes do not count towards the five.
		{ideas(3), packet.Scout}, {ideas(1), packet.Gardener}, {quiet, packet.Mirror},
		{decide, packet.Implementation}, {quiet, packet.Mirror},
		{ideas(4), packet.Mirror}, {ideas(1), packet.Gardener},
		// Words outrank state, and a forced mode outranks words, but the decision still gets its plan.
		{think.Request{Message: "What are my options?", Notes: decide.Notes}, packet.Scout},
		{think.Request{Message: "Let's do it", Mode: "mirror"}, packet.Mirror},
		{quiet, packet.Implementation}, {quiet, packet.Mirror},
	}
	for _, online := range []bool{false, true} {
		f := newFixture(t, online)
		id, bare := "", packet.New(f.Now())
		for i, step := range steps {
			f.model.Play(replyIn(step.want), replyIn(step.want))
			reply := f.say(id, step.req)
			if id = reply.SessionID; reply.Mode != step.want {
				t.Fatalf("online %t, step %d: %s, since %s; want %s", online, i, reply.Mode, reply.ModeReason, step.want)
			}
			if !online {
				continue
			}
			// A caller that keeps only the packet gets the same modes.
			reply, err := f.Query(t.Context(), bare, nil, step.req)
			if bare = reply.Packet; err != nil || reply.Mode != step.want {
				t.Fatalf("bare packet, step %d: %s, %v; want %s", i, reply.Mode, err, step.want)
			}
		}
	}
}

func TestAStatedDecisionIsOfferedAndNeverRecordedUnasked(t *testing.T) {
	f := newFixture(t, false)
	for message, want := range map[string]*think.Stated{
		"Right. I've decided to use Go 1.26, because we know it. Thanks": {Text: "I've decided to use Go 1.26", Rationale: "we know it"},
		"I’m going with the cheap plan":                                  {Text: "I’m going with the cheap plan"},
		"We decided to drop the app!":                                    {Text: "We decided to drop the app"},
		"I've made up my mind. Consulting it is.":                        {Text: "I've made up my mind. Consulting it is"},
		"Decision: ship on Friday":                                       {Text: "Decision: ship on Friday"},
		"I haven't decided to quit":                                      nil,
		"I don't think I'm going with Postgres":                          nil,
		"So I'm going with Postgres?":                                    nil,
		"The decision is hard":                                           nil,
	} {
		reply := f.say("", think.Request{Message: message})
		if diff := cmp.Diff(want, reply.Stated); diff != "" || len(reply.Packet.Decisions) > 0 {
			t.Errorf("%q: %s, decisions %v", message, diff, reply.Packet.Decisions)
		}
	}
}

func BenchmarkSelect(b *testing.B) {
	const sentence = "I keep going back and forth about whether the product is worth it and what my partner would say. "
	for name, message := range map[string]string{"sentence": sentence, "longest": strings.Repeat(sentence, think.MaxMessage/len(sentence))} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				think.Select(packet.Session{}, message)
			}
		})
	}
}
