package web

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/work/task"
)

// traffic counts the answers by status code.
type traffic struct {
	mu      sync.Mutex
	answers map[string]float64
}

func (t *traffic) count(next http.Handler) http.Handler {
	t.answers = map[string]float64{}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recorder := &statusRecorder{ResponseWriter: w}
		next.ServeHTTP(recorder, r)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.answers[strconv.Itoa(cmp.Or(recorder.status, http.StatusOK))]++
	})
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (w *statusRecorder) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an [http.ResponseController] reach the connection.
func (w *statusRecorder) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// An exposition is metrics in Prometheus's text format, version 0.0.4.
type exposition struct{ bytes.Buffer }

// family writes a metric with a sample for each value of one label, or with one sample if label is "".
func (e *exposition) family(name, kind, help, label string, samples map[string]float64) {
	fmt.Fprintf(e, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, value := range slices.Sorted(maps.Keys(samples)) {
		e.WriteString(name)
		if label != "" {
			fmt.Fprintf(e, `{%s="%s"}`, label, escape.Replace(value))
		}
		fmt.Fprintf(e, " %s\n", strconv.FormatFloat(samples[value], 'f', -1, 64))
	}
}

func (e *exposition) gauge(name, help string, value float64) {
	e.family(name, "gauge", help, "", map[string]float64{"": value})
}

func (s *Server) metrics(w http.ResponseWriter, c *call) error {
	o, err := c.app.Status(c.Context(), "")
	if o.Repository == nil && err != nil {
		return err
	}
	var e exposition
	if o.Repository != nil {
		e.repository(o.Repository)
	}
	s.traffic.mu.Lock()
	e.family("dojo_http_requests_total", "counter", "Requests answered, by status code.", "code", s.traffic.answers)
	s.traffic.mu.Unlock()
	e.gauge("dojo_event_streams", "Open streams of events.", float64(s.changes.listenerCount()))
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = e.WriteTo(w) // a write fails only if the client has gone
	return nil
}

func (e *exposition) repository(r *status.Repository) {
	tasks, paused := map[string]float64{}, map[string]float64{}
	actors := map[string]float64{string(task.ActorRunning): 0, string(task.ActorStuck): 0, string(task.ActorDead): 0}
	for status, n := range r.Tasks {
		tasks[string(status)] = float64(n)
	}
	for _, a := range r.Actors {
		actors[string(a.Status)]++
	}
	for _, p := range r.Pauses {
		paused[p.Provider] = 1
	}
	e.family("dojo_tasks", "gauge", "Tasks, by status.", "status", tasks)
	e.family("dojo_agents", "gauge", "Agents that hold a task, by status.", "status", actors)
	e.family("dojo_provider_paused", "gauge", "1 for each agent CLI that is paused after a fault.", "provider", paused)
	e.gauge("dojo_recent_spend_usd", "US dollars spent in the last 24 hours.", r.Spent.USD)
	e.gauge("dojo_recent_spend_tokens", "Tokens used in the last 24 hours by agents that report no cost.",
		float64(r.Spent.Tokens))
	if scan := r.LastScan; scan != nil {
		held := 0
		for _, h := range scan.Held {
			held += h.Findings
		}
		e.gauge("dojo_defects", "Defects that the last recorded scan found.", float64(scan.Defects))
		e.gauge("dojo_held_findings", "Findings that the throttle kept from the queue at that scan.", float64(held))
		e.gauge("dojo_last_scan_timestamp_seconds", "When that scan was recorded.", float64(scan.At.Unix()))
	}
}
