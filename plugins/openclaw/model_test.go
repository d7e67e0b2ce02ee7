package openclaw_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/dojo/dojo/internal/agent/modeltest"
)

// A model streams scripted chat completions, with calls to tools of any name.
type model struct {
	url string
	// script and requests have room for a whole turn, so that neither side waits for the other.
	script   chan string
	requests chan modeltest.Request
}

func newModel(t *testing.T) *model {
	m := &model{script: make(chan string, 16), requests: make(chan modeltest.Request, 16)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a request that is cut short fails whatever looks into it
		select {
		case choice := <-m.script:
			m.requests <- modeltest.Request{Path: r.URL.Path, Body: string(body)}
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = fmt.Fprintf(w, `data: {"id":"1","object":"chat.completion.chunk","model":"scripted","choices":[%s]}`+"\n\ndata: [DONE]\n\n", choice)
		default:
			t.Errorf("the model's script has no step for a request to %s: %.500s", r.URL.Path, body)
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

func (m *model) says(text string) {
	m.script <- fmt.Sprintf(`{"index":0,"finish_reason":"stop","delta":{"role":"assistant","content":%s}}`, quote(text))
}

func (m *model) calls(tool, input string) {
	m.script <- fmt.Sprintf(`{"index":0,"finish_reason":"tool_calls","delta":{"role":"assistant","tool_calls":`+
		`[{"index":0,"id":"call%d","type":"function","function":{"name":%q,"arguments":%s}}]}}`, len(m.script), tool, quote(input))
}

// heard returns the requests since it was last called, which must have used up the script.
func (m *model) heard(t *testing.T) (requests []modeltest.Request) {
	t.Helper()
	for len(m.requests) > 0 {
		requests = append(requests, <-m.requests)
	}
	if len(m.script) > 0 {
		t.Fatalf("the model was asked %d times, and has %d steps left", len(requests), len(m.script))
	}
	return requests
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
