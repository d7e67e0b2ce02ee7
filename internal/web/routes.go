package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/dojo/dojo/internal/fault"
)

const quick = 30 * time.Second

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /api/status", func(w http.ResponseWriter, r *http.Request) {
		a := s.open(s.warn)
		defer s.close(r.Context(), a)
		overview, err := a.Status(r.Context(), "")
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_ = json.NewEncoder(w).Encode(overview)
	})
	return mux
}

func (s *Server) refuse(w http.ResponseWriter, _ *http.Request, err error) {
	status := http.StatusForbidden
	if _, code := fault.Of(err); code == "token" {
		status = http.StatusUnauthorized
	}
	http.Error(w, err.Error(), status)
}
