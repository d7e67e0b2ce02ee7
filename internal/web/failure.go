package web

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strings"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/land"
)

// A failure is an error as the API gives it.
type failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// A partialError is the error of an accept that also has results for some tasks.
type partialError struct {
	error
	result land.Result
}

func (p partialError) Unwrap() error { return p.error }

// describe is the one place where errors become statuses.
func describe(err error) (int, failure) {
	class, code := fault.Of(err)
	status := map[fault.Class]int{
		fault.ClassInput:   http.StatusBadRequest,
		fault.ClassRefused: http.StatusConflict,
		fault.ClassOutside: http.StatusInternalServerError,
	}[class]
	switch code {
	case "token":
		status = http.StatusUnauthorized
	case "host", "origin":
		status = http.StatusForbidden
	case "route", "id", "project", "artifact", "session":
		if class == fault.ClassInput {
			status = http.StatusNotFound
		}
	case "method":
		status = http.StatusMethodNotAllowed
	case "status", "untrusted":
		status = http.StatusConflict
	case "size":
		status = http.StatusRequestEntityTooLarge
	case "timeout":
		status = http.StatusGatewayTimeout
	}
	return status, failure{code, err.Error()}
}

func forScripts(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, "/api/") || r.URL.Path == "/metrics" || r.URL.Path == "/healthz" || wantsJSON(r)
}

func writeFailure(w http.ResponseWriter, err error) {
	var body struct {
		Error failure `json:"error"`
		*land.Result
	}
	if p, ok := errors.AsType[partialError](err); ok {
		body.Result = &p.result
	}
	var status int
	status, body.Error = describe(err)
	writeJSON(w, status, body)
}

type failureView struct {
	frame
	failure
	// Outside says that the page needs a repository, and the server is in none.
	Outside bool
	// Typed is what a form held, for a browser that runs no script to keep it.
	Typed []string
}

// fail answers a request that passed the guard and could not be met.
func (s *Server) fail(w http.ResponseWriter, c *call, err error) {
	status, f := describe(err)
	if status == http.StatusInternalServerError && c.Context().Err() == nil {
		s.warn(f.Message)
	}
	if forScripts(c.Request) {
		writeFailure(w, err)
		return
	}
	v := &failureView{
		frame:   frame{Title: http.StatusText(status), template: "failure"},
		failure: f,
		Outside: app.NotARepository(err),
		Typed:   c.typed(),
	}
	if v.Outside {
		v.Title = "No repository"
		v.Section = strings.TrimPrefix(c.URL.Path, "/")
	}
	if s.render(w, c, status, v) != nil {
		http.Error(w, f.Message, status)
	}
}

// typed returns the words in a form that was sent.
func (c *call) typed() (texts []string) {
	values, _ := url.ParseQuery(string(c.body)) // it returns what it could read
	for _, name := range []string{"title", "body", "acceptance", "paths", "why", "note"} {
		if text := values.Get(name); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// refuse answers a request that did not pass the guard. Its page says nothing
// of the repository, and carries its style, since that too needs the token.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	if forScripts(r) {
		writeFailure(w, err)
		return
	}
	status, f := describe(err)
	style := s.pages.assets["base.css"].content
	sum := sha256.Sum256(style)
	w.Header().Set("Content-Security-Policy", strings.Replace(contentPolicy, "style-src 'self'",
		fmt.Sprintf("style-src 'sha256-%s'", base64.StdEncoding.EncodeToString(sum[:])), 1))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = s.pages.sets["refused"].ExecuteTemplate(w, "refused", struct { // a write fails only if the client has gone
		failure
		Style template.CSS
	}{f, template.CSS(style)})
}
