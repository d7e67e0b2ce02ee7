package supervisor_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
	"github.com/dojo/dojo/internal/think/supervisor"
)

func ask(t *testing.T, env []string, text string) (answer supervisor.Answer, thread *think.Thread, warnings []string) {
	t.Helper()
	thread, err := think.Partner{Models: llm.New(config.Config{}, env), Now: time.Now}.Open("", false)
	if err == nil {
		s := supervisor.Supervisor{Warn: func(w string) { warnings = append(warnings, w) }}
		s.Librarian.Sessions.Dir = t.TempDir()
		answer, err = s.Ask(t.Context(), thread, text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return answer, thread, warnings
}

func TestTheRegistryHasDistinctAgentsAndOneDefault(t *testing.T) {
	var got []string
	for _, a := range supervisor.Agents() {
		got = append(got, fmt.Sprint(a.ID, " ", a.Default, a.Description != "" && len(a.WhenToUse) > 0 && len(a.WhenNotToUse) > 0))
	}
	if diff := cmp.Diff([]string{"dojo true true", "librarian false true"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestKeywordsRouteWithNoModel(t *testing.T) {
	for want, texts := range map[string][]string{
		"librarian": {
			"Search for pricing", "find my notes on auth", "Look up the tide tables spec", "What did I decide about hosting?", "find postgres",
			"Can you retrieve the launch plan?", "Show me previous sessions about money", "Did we ever discuss refunds?", "Remind me why we chose Go",
			"Is there anything in my notes about rent?", "What does the spec say about retries?", "When did I last talk about moving?",
		},
		"dojo": {
			"Show me routes", "What are my options?", "Help me find a way out", "I find this hard", "My research is stalling",
			"I can't find the time", "Don't search anything, just listen", "My job search is exhausting", "Hello",
		},
	} {
		for _, text := range texts {
			if got, _, _ := ask(t, nil, text); got.AgentID != want || !got.Fallback || (got.Reply != nil) != (want == "dojo") {
				t.Errorf("%q: %+v", text, got.Route)
			}
		}
	}
}

func TestAModelRoutesUnlessItIsUnsureOrFails(t *testing.T) {
	choose := func(id string, confidence float64) modeltest.Step {
		return modeltest.Say(fmt.Sprintf(`{"agent_id": %q, "confidence": %v, "reasoning": "So."}`, id, confidence))
	}
	routes := modeltest.Say(`{"summary": "Two ways.", "smallest_test": "Try one", "routes": [
		{"name": "A", "description": "a", "tradeoffs": "a"}, {"name": "B", "description": "b", "tradeoffs": "b"}]}`)
	for _, c := range []struct {
		text, agent      string
		fallback, warned bool
		script           []modeltest.Step
	}{
		{"What are my options?", "dojo", false, false, []modeltest.Step{choose("dojo", 0.9), routes}},
		{"What are my options?", "librarian", false, false, []modeltest.Step{choose("librarian", 0.6)}},
		{"What are my options?", "dojo", true, false, []modeltest.Step{choose("librarian", 0.59), routes}},
		{"Search for rent", "librarian", true, true, []modeltest.Step{choose("builder", 1), choose("dojo", 90)}},
		{"Search for rent", "librarian", true, true, []modeltest.Step{modeltest.Fail(500)}},
	} {
		got, thread, warnings := ask(t, modeltest.New(t, c.script...).DeepSeekEnv(), c.text)
		if got.AgentID != c.agent || got.Fallback != c.fallback || len(warnings) > 0 != c.warned {
			t.Errorf("%+v: got %+v, %q", c, got.Route, warnings)
		}
		if c.agent != "dojo" {
			continue
		}
		// Routing and answering are one trace, in which each call counts once.
		spans := thread.Session.Spans()
		if got.NextMove.Action != "Try one" || got.Packet.Version != "1.0" || got.Summary == "" || got.Packet.TraceSummary.TokensTotal != 2500 ||
			spans[0].Kind != trace.Routing || spans[0].Agent != "dojo" || spans[2].Parent != spans[0].ID {
			t.Errorf("%+v with %+v", got.Reply, spans)
		}
	}
}

func TestTheLibrarianRanksExcerptsAndNamesTheirSources(t *testing.T) {
	l := supervisor.Librarian{Sessions: packet.Store{Dir: t.TempDir()}, Folders: []string{t.TempDir(), filepath.Join(t.TempDir(), "absent")}}
	p := packet.New(time.Now())
	p.Session.ID, p.Situation = "s1", "The café needs a till"
	p.Decisions = []packet.Decision{{Text: "Monthly prices", Rationale: "less churn"}, {Text: "Hire in May"}}
	_, err := l.Sessions.Add(t.Context(), packet.Open(p, []packet.Message{{Role: "user", Content: "家賃が高すぎる"}}))
	spec := filepath.Join(l.Folders[0], "spec.md")
	if err == nil {
		err = os.WriteFile(spec, []byte("# Spec\r\n\r\nNothing here.\r\n\r\n## Billing\r\n"+strings.Repeat("filler ", 200)+"pricing is per seat\r\n"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string][]string{
		"What did I say about pricing?": {"s1 decision 1", spec + " line 6"},
		"search for CAFE":               {"s1 situation"},
		"billing":                       {spec + " line 6"},
		"家賃":                            {"s1 message 1"},
		"find my notes on zebras":       nil,
		"What did I decide on zebras?":  nil,
		"What did I decide?":            {"s1 decision 2", "s1 decision 1"},
	} {
		found, err := l.Search(t.Context(), query, func(w string) { t.Error(w) })
		var got []string
		for _, e := range found {
			if got = append(got, e.Source+" "+e.Where); len(e.Text) > 400 || strings.Contains(query, "pricing") && !strings.Contains(e.Text, "pric") {
				t.Errorf("%q: the excerpt is %q", query, e.Text)
			}
		}
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v %s", query, err, diff)
		}
	}
}

func TestTheLibrarianLeavesOutAProjectsEarlierVersions(t *testing.T) {
	projects := t.TempDir()
	// The project is itself called history.
	err := os.CopyFS(projects, fstest.MapFS{
		"history/state.json":            {Data: []byte("{}")},
		"history/specs/v1.md":           {Data: []byte("Pricing is per seat")},
		"history/history/specs/v1.1.md": {Data: []byte("Pricing is flat")},
	})
	if err != nil {
		t.Fatal(err)
	}
	l := supervisor.Librarian{Sessions: packet.Store{Dir: t.TempDir()}, Folders: []string{projects}}
	found, err := l.Search(t.Context(), "pricing", func(w string) { t.Error(w) })
	if err != nil || len(found) != 1 || found[0].Text != "Pricing is per seat" {
		t.Errorf("got %+v, %v", found, err)
	}
}
