package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// A call is a request whose body has been read, with an app of its own.
type call struct {
	*http.Request
	app      *app.App
	query    url.Values
	body     []byte
	warnings *warnings
}

// A responder answers a call. If it returns an error, it must have written nothing.
type responder func(http.ResponseWriter, *call) error

// warnings collects what an app has to tell the user during one job.
type warnings struct {
	mu    sync.Mutex
	texts []string
}

func (w *warnings) add(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.texts, text) {
		w.texts = append(w.texts, text)
	}
}

func (w *warnings) list() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return append([]string{}, w.texts...)
}

func (s *Server) handle(l limits, answer responder) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), l.time)
		defer cancel()
		// It fails only on a connection that is gone.
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(l.time + quick))
		c := &call{Request: r.WithContext(ctx), query: r.URL.Query(), warnings: &warnings{}}
		c.app = s.open(func(text string) {
			c.warnings.add(text)
			s.warn(text)
		})
		defer s.close(ctx, c.app)
		err := c.readBody(w, l.body)
		if err == nil {
			err = answer(w, c)
		}
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fault.Outside("timeout", "there was no answer within %s", l.time)
		}
		if err != nil {
			s.fail(w, c, err)
		}
	})
}

func (c *call) readBody(w http.ResponseWriter, limit int64) (err error) {
	if c.ContentLength <= limit {
		c.body, err = io.ReadAll(http.MaxBytesReader(w, c.Body, limit))
	}
	_, large := errors.AsType[*http.MaxBytesError](err)
	switch {
	case large || c.ContentLength > limit:
		return fault.Input("size", "the request is larger than the limit of %d MiB", limit>>20)
	case err != nil:
		return fault.Input("usage", "cannot read the request: %w", err)
	}
	return nil
}

// decode reads the body as a JSON object. An empty body is an empty object.
func decode[T any](c *call) (T, error) {
	value, err := plaintext.DecodeObject[T](c.body)
	if err != nil {
		return value, fault.Input("usage", "cannot read the body as JSON: %w", err)
	}
	return value, nil
}

// api answers with a result as JSON.
func api[T any](result func(*call) (T, error)) responder {
	return func(w http.ResponseWriter, c *call) error {
		value, err := result(c)
		if err == nil {
			writeJSON(w, http.StatusOK, value)
		}
		return err
	}
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // dojo's own types always encode, and a write fails only if the client has gone
}

// form acts on a page's form, and sends the browser to the address that comes of it.
func form(act func(*call, url.Values) (string, error)) responder {
	return func(w http.ResponseWriter, c *call) error {
		// Browsers send every line break as CRLF.
		values, err := url.ParseQuery(strings.ReplaceAll(string(c.body), "%0D%0A", "%0A"))
		if err != nil {
			return fault.Input("usage", "cannot read the form: %w", err)
		}
		to, err := act(c, values)
		if err != nil {
			return err
		}
		if wantsJSON(c.Request) {
			writeJSON(w, http.StatusOK, map[string]string{"to": to})
		} else {
			http.Redirect(w, c.Request, to, http.StatusSeeOther)
		}
		return nil
	}
}

// wantsJSON reports whether a page's script has sent a form, and will show the answer itself.
func wantsJSON(r *http.Request) bool {
	return r.Method == http.MethodPost && r.Header.Get("Accept") == "application/json"
}

// back returns the page of this server that a form was sent from.
func (c *call) back() string {
	from, err := url.Parse(c.Referer())
	if err != nil || from.Host != c.Host {
		return "/"
	}
	return localURL(from.Path, from.Query())
}

func (c *call) tasks() (*app.Repository, *task.Store, error) {
	repo, err := c.app.Repository(c.Context())
	if err != nil {
		return nil, nil, err
	}
	store, err := repo.Tasks(c.Context())
	return repo, store, err
}

func (c *call) review() (*land.Review, error) {
	repo, err := c.app.Repository(c.Context())
	if err != nil {
		return nil, err
	}
	return repo.Review(c.Context())
}

// task returns the task that the address names.
func (c *call) task() (*task.Store, task.Task, error) {
	_, store, err := c.tasks()
	if err != nil {
		return nil, task.Task{}, err
	}
	t, err := store.Get(c.Context(), c.PathValue("id"))
	return store, t, err
}
