package web_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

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

func TestAStatedDecisionIsOfferedAndNotRecorded(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil).serve()
	to, err := url.Parse(s.submit("/think", url.Values{"message": {"I've decided to ship now because the season starts."}}))
	s.check(err)
	s.want(http.StatusOK, "GET "+to.RequestURI(), "", "That sounds like a decision")
	session := "GET /api/sessions/" + strings.TrimPrefix(to.Path, "/think/")
	s.want(http.StatusOK, session, "", `"decisions":[]`)
	s.submit(to.Path+"/notes", to.Query())
	s.want(http.StatusOK, session, "", `"rationale":"the season starts"`)
}
