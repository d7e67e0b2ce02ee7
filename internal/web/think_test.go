package web_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

const (
	reflection = `{"summary": "You want <b>both</b>.", "pattern": "Delay", "assumptions": ["It will sell"], "tensions": [], "reframes": ["Start small"]}`
	routes     = `{"summary": "There are two ways.", "smallest_test": "Ask one sailor", "routes": [
		{"name": "Ship now", "description": "Ten ports", "tradeoffs": "Rough"}, {"name": "Wait", "description": "All ports", "tradeoffs": "Late"}]}`
)

type reply struct {
	SessionID string `json:"session_id"`
	Mode      packet.Mode
	Source    string
	Packet    json.RawMessage `json:"updated_packet"`
	Warnings  []string
}

func TestAQueryGoesOnInASessionOrOnTheCallersPacket(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Say(reflection), modeltest.Say(routes), modeltest.Say(routes))
	s := newSite(t, nil, model.DeepSeekEnv()...).serve()
	first := parse[reply](t, s.want(http.StatusOK, "POST /api/dojo/query", `{"message": "I am torn", "session_id": null}`, `"mode":"Mirror"`, "It will sell"))
	s.want(http.StatusOK, "POST /api/dojo/query", `{"message": "What are my options?", "session_id": "`+first.SessionID[:6]+`"}`, `"mode":"Scout"`, "It will sell")

	s.want(http.StatusOK, "POST /api/dojo/query", `{"packet": `+string(first.Packet)+`, "conversation_history": [
		{"id": "1", "role": "user", "content": "Show me routes for the harbour", "timestamp": "now"}]}`, `"mode":"Scout"`, `"next_move":{"action":"Ask one sailor"`)
	if !model.Saw("for the harbour") {
		t.Error("the model did not get the history")
	}
	s.want(http.StatusOK, "GET /api/sessions", "", `"total":1`)
	s.want(http.StatusOK, "GET /api/sessions/"+first.SessionID, "", `"total":2`)
	s.want(http.StatusOK, "POST /api/sessions/"+first.SessionID+"/notes", `{"challenge": 1}`, `"challenged":true`)
}

func TestWhenTheModelFailsTheWorksheetSaysWhy(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil, modeltest.New(t, modeltest.Fail(http.StatusPaymentRequired)).DeepSeekEnv()...).serve()
	got := parse[reply](t, s.want(http.StatusOK, "POST /api/dojo/query", `{"message": "Help me focus"}`))
	if got.Source != think.Offline || got.Mode != packet.Gardener || !strings.Contains(strings.Join(got.Warnings, ""), "402") {
		t.Errorf("%+v", got)
	}
}

func TestEachModesExampleSelectsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	modes := parse[struct{ Modes []think.ModeGuide }](t, s.want(http.StatusOK, "GET /api/dojo/modes", "")).Modes
	if len(modes) != len(packet.Modes()) {
		t.Fatal(modes)
	}
	for _, mode := range modes {
		s.want(http.StatusOK, "POST /api/dojo/query", `{"message": "`+mode.Example+`"}`, `"mode":"`+string(mode.Name)+`","mode_reason"`)
	}
}

// awaitPage waits for a page to hold a text.
func (s *site) awaitPage(path, text string) {
	s.tb.Helper()
	s.eventually(path+" holds "+text, func() bool { return strings.Contains(s.want(http.StatusOK, "GET "+path, ""), text) })
}

func TestAStatedDecisionIsOfferedThenRecordedOnceAndNeedsNoSecondPlan(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	path, _, _ := strings.Cut(s.submit("/think", url.Values{"message": {"I've decided to ship now because the season starts."}}), "#")
	s.awaitPage(path, "That sounds like a decision")
	id := strings.TrimPrefix(path, "/think/")
	s.want(http.StatusOK, "GET /api/sessions/"+id, "", `"decisions":[]`, `"mode":"Implementation"`)
	for range 2 {
		s.submit(path+"/notes", url.Values{"decision": {"I've decided to ship now"}, "because": {"the season starts"}})
	}
	got := parse[struct{ Packet packet.Packet }](t, s.want(http.StatusOK, "GET /api/sessions/"+id, "")).Packet.Decisions
	if len(got) != 1 || got[0].Rationale != "the season starts" {
		t.Errorf("the decisions are %+v", got)
	}
	if strings.Contains(s.want(http.StatusOK, "GET "+path, ""), "That sounds like a decision") {
		t.Error("the decision is still offered")
	}
	s.want(http.StatusOK, "POST /api/dojo/query", `{"message": "I feel uneasy", "session_id": "`+id+`"}`, `"mode":"Mirror","mode_reason"`)

	// Without a script too, a refused form comes back on its page, with its words.
	s.want(http.StatusBadRequest, "POST "+path+"/notes", "stake=&because=It+is+cheap", "a rationale needs its decision", `value="It is cheap"`, "I feel uneasy")
	s.want(http.StatusNotFound, "POST /think/gone", "message=Keep+these+words", "there is no session", "Keep these words</textarea>")
}

func TestAMessageThatWasLeftWithoutAReplyIsAskedAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	session := packet.Open(packet.New(time.Now()), []packet.Message{{Role: "user", Content: "What are my options?"}})
	id, err := packet.Store{Dir: filepath.Join(s.home, "sessions")}.Add(t.Context(), session)
	s.check(err)
	s.serve().want(http.StatusOK, "GET /think/"+id, "", "Ask again")
	s.submit("/think/"+id+"/again", url.Values{"turn": {"0"}})
	s.awaitPage("/think/"+id, "you said “")
	s.want(http.StatusBadRequest, "POST /think/"+id+"/again", "turn=0", "not waiting for a reply")
}
