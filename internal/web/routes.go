package web

import (
	"net/http"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think/packet"
)

// How long a request may take.
const (
	quick = 30 * time.Second
	// slow is for a request that waits for a model, a check or the repository's own commands.
	slow = 30 * time.Minute
)

// limits bound the time that a request may take, and the size of its body in bytes.
type limits struct {
	time time.Duration
	body int64
}

func (s *Server) routes() http.Handler {
	usual := limits{quick, 1 << 20}
	patient := limits{slow, 1 << 20}
	mux := http.NewServeMux()
	route := func(pattern string, l limits, answer responder) { mux.Handle(pattern, s.handle(l, answer)) }

	// The pages, and their forms.
	route("GET /{$}", usual, s.page(s.home))
	route("GET /review", usual, s.page(reviewPage))
	route("GET /review/{id}", usual, s.page(reviewPage))
	route("GET /review/{id}/files/{index}", usual, s.page(filePage))
	route("GET /work", usual, s.page(s.workPage))
	route("GET /tasks/new", usual, s.page(requestPage))
	route("GET /tasks/{id}", usual, s.page(s.taskPage))
	route("GET /tasks/{id}/edit", usual, s.page(requestPage))
	route("GET /tasks/{id}/patch", usual, patch)
	route("GET /health", usual, s.page(s.healthPage))
	route("GET /projects", usual, s.page(projectPage))
	route("GET /projects/{id}", usual, s.page(projectPage))
	route("GET /projects/{id}/artifacts/{path...}", usual, s.page(projectPage))
	thinkPage := &thinking{server: s}
	route("GET /think", usual, s.page(thinkPage.page))
	route("GET /think/{id}", usual, s.page(thinkPage.page))
	route("POST /health/check", usual, form(s.checkAgain))
	route("POST /think", usual, thinkPage.form(thinkPage.say))
	route("POST /think/{id}", usual, thinkPage.form(thinkPage.say))
	route("POST /think/{id}/again", usual, thinkPage.form(thinkPage.askAgain))
	route("POST /think/{id}/notes", usual, thinkPage.form(thinkPage.note))
	route("POST /notices/dismiss", usual, form(s.dismiss))

	route("POST /review/accept", usual, form(s.acceptProvenForm))
	route("POST /tasks", usual, form(s.writeForm))
	route("POST /tasks/{id}/edit", usual, form(s.writeForm))
	route("POST /tasks/{id}/accept", usual, form(s.acceptForm))
	route("POST /runs", usual, form(s.startForm))
	route("POST /runs/{id}/stop", usual, form(s.stopForm))
	route("POST /health/fix", usual, form(s.fixForm))

	// The API.
	route("GET /api/status", usual, api(overview))
	route("GET /api/review", usual, api(listChanges))
	route("GET /api/review/{id}", usual, api(oneChange))
	route("POST /api/review/accept", patient, api(s.acceptProvenAPI))
	route("POST /api/tasks", usual, api(s.writeAPI))
	route("POST /api/tasks/{id}/edit", usual, api(s.writeAPI))
	route("POST /api/tasks/{id}/accept", patient, api(s.acceptAPI))
	route("GET /api/tasks", usual, api(listTasks))
	route("GET /api/tasks/{id}", usual, api(showTask))
	route("GET /api/tasks/{id}/log", usual, api(taskLog))
	route("GET /api/runs", usual, api(s.listRuns))
	route("POST /api/runs", usual, api(s.startAPI))
	route("POST /api/runs/{id}/stop", usual, api(s.stopAPI))
	route("GET /api/agents", usual, api(listAgents))
	route("GET /api/throttle", usual, api(throttle))
	route("GET /api/findings", patient, api(s.listFindings))
	route("GET /api/findings/{id}", patient, api(s.showFinding))
	route("POST /api/findings/{id}/fix", patient, api(s.fixAPI))
	route("POST /api/check", patient, api(s.listFindings))
	route("GET /api/health", patient, api(s.showHealth))
	route("GET /api/projects", usual, api(listProjects))
	route("GET /api/projects/{id}", usual, api(showProject))
	route("GET /api/projects/{id}/artifacts/{path...}", usual, api(showArtifact))
	route("GET /api/sessions", usual, api(listSessions))
	route("GET /api/sessions/{id}", usual, api(showSession))
	route("POST /api/sessions/{id}/notes", usual, api(s.addNotes))
	route("POST /api/dojo/query", limits{slow, packet.MaxSize + usual.body}, api(s.query))
	route("GET /api/dojo/modes", usual, api(listModes))
	for _, v := range verbs() {
		route("POST /tasks/{id}/"+v.name, usual, form(s.decideForm(v)))
		route("POST /api/tasks/{id}/"+v.name, patient, api(s.decideAPI(v)))
	}

	mux.HandleFunc("GET /api/events", s.events)
	mux.HandleFunc("GET /static/{name}", s.static)
	mux.Handle("GET /favicon.ico", http.RedirectHandler("/static/icon.svg", http.StatusFound))
	route("GET /metrics", usual, s.metrics)
	route("GET /healthz", usual, api(alive))
	route("/", usual, func(w http.ResponseWriter, c *call) error { return unrouted(mux, w, c.Request) })
	return mux
}

func alive(*call) (map[string]string, error) { return map[string]string{"status": "ok"}, nil }

// unrouted tells a wrong method from a wrong address.
func unrouted(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) error {
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		if _, pattern := mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL}); pattern != "/" {
			w.Header().Add("Allow", method)
		}
	}
	if allowed := w.Header().Get("Allow"); allowed != "" {
		return fault.Input("method", "%.200s takes %s, not %.20s", r.URL.Path, allowed, r.Method)
	}
	return fault.Input("route", "there is nothing at %.200s", r.URL.Path)
}
