// Package modeltest is a scripted model for tests: a server on loopback that
// speaks the providers' wire protocols, so that real agent CLIs can run on it.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The usage that the server reports for every reply.
const (
	// InputTokens does not include CachedTokens.
	InputTokens  = 1000
	CachedTokens = 200
	OutputTokens = 50
)

// A Server plays one script, in the protocol of whichever endpoint is called.
type Server struct {
	// URL is the server's address, with no path.
	URL string

	tb      testing.TB
	hanging chan struct{}

	mu       sync.Mutex
	script   []Step
	requests []Request
}

// A Request is what a client sent to the model: JSON that holds the whole conversation.
type Request struct {
	Path, Body string
}

// Contains reports whether text is part of any string in the request.
func (r Request) Contains(text string) bool {
	tokens := json.NewDecoder(strings.NewReader(r.Body))
	for {
		token, err := tokens.Token()
		if err != nil {
			return false
		}
		if s, ok := token.(string); ok && strings.Contains(s, text) {
			return true
		}
	}
}

// A reply is a step with what the protocols need around it.
type reply struct {
	Step
	id, thought string
}

// New starts a server that lasts until the test ends. A request beyond the end
// of the script fails the test.
func New(tb testing.TB, script ...Step) *Server {
	tb.Helper()
	s := &Server{tb: tb, hanging: make(chan struct{}, 1), script: script}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.speak(claudeTools().anthropicReply, anthropicError))
	mux.Handle("POST /opencode/v1/messages", s.speak(openCodeTools().anthropicReply, anthropicError))
	mux.Handle("POST /v1/responses", s.speak(responsesReply, responsesError))
	mux.Handle("POST /v1beta/models/{call}", s.speak(geminiReply, geminiError))
	mux.HandleFunc("POST /v1/chat/completions", s.chat(anyServer()))
	mux.HandleFunc("POST /deepseek/chat/completions", s.chat(deepSeek()))
	mux.HandleFunc("POST /openai/v1/chat/completions", s.chat(openAI()))
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Play replaces what is left of the script.
func (s *Server) Play(script ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Requests returns the model requests so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Saw reports whether any request so far contains text.
func (s *Server) Saw(text string) bool {
	return slices.ContainsFunc(s.Requests(), func(r Request) bool { return r.Contains(text) })
}

// Hanging receives a value when a request reaches a [Hang] step.
func (s *Server) Hanging() <-chan struct{} { return s.hanging }

func (s *Server) speak(answer, refuse func(http.ResponseWriter, reply)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The client has gone.
		}
		switch next := s.next(Request{r.URL.Path, string(body)}); next.action {
		case hang:
			select {
			case s.hanging <- struct{}{}:
			default:
			}
			select {
			case <-r.Context().Done():
			case <-s.tb.Context().Done():
			}
		case fail:
			w.Header().Set("Content-Type", "application/json")
			refuse(w, next)
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			answer(w, next)
		}
	}
}

func (s *Server) next(r Request) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	next := reply{id: fmt.Sprint(len(s.requests))}
	for len(s.script) > 0 {
		next.Step = s.script[0]
		if next.action != fail || next.once {
			s.script = s.script[1:]
		}
		if next.action != think {
			return next
		}
		next.thought += next.text
	}
	s.tb.Errorf("the model's script has no step for request %s, to %s", next.id, r.Path)
	next.Step = Fail(http.StatusBadRequest)
	return next
}

// An object is JSON on its way out. The wire formats are too loose, and used
// too briefly, to be worth a type each.
type object map[string]any

func (o object) String() string {
	text, err := json.Marshal(o)
	if err != nil {
		panic(err) // Every object is a literal in this package.
	}
	return string(text)
}

// event sends a named server-sent event, whose data repeats the name.
func event(w io.Writer, name string, data object) {
	data["type"] = name
	_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
}

func refuse(w http.ResponseWriter, status int, body object) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body.String())
}
