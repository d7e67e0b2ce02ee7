package web

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// A request is what a person asks of a task. In an edit, whatever is nil stays as it is.
type request struct {
	Title      *string `json:"title"`
	Body       *string `json:"body"`
	Kind       *string `json:"kind"`
	Acceptance *string `json:"acceptance"`
	// Paths are from the repository's root.
	Paths            *[]string `json:"paths"`
	After            *[]string `json:"after"`
	AllowTestChanges *bool     `json:"allow_test_changes"`
}

func (r request) applyTo(req *work.Request) {
	setIfGiven(&req.Title, r.Title)
	setIfGiven(&req.Body, r.Body)
	setIfGiven(&req.Kind, r.Kind)
	setIfGiven(&req.Acceptance, r.Acceptance)
	setIfGiven(&req.Paths, r.Paths)
	setIfGiven(&req.After, r.After)
	setIfGiven(&req.AllowTestChanges, r.AllowTestChanges)
}

func setIfGiven[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

// check refuses text that the store cannot hold: invalid UTF-8, and NUL.
func (r request) check() error {
	var req work.Request
	r.applyTo(&req)
	all := strings.Join(slices.Concat(req.Paths, req.After, []string{req.Title, req.Body, req.Acceptance}), "\n")
	if strings.ContainsRune(all, 0) || !utf8.ValidString(all) {
		return fault.Input("usage", "the task is not UTF-8 text")
	}
	return nil
}

type writtenTask struct {
	Task     task.Task `json:"task"`
	Warnings []string  `json:"warnings"`
}

// write edits the task that the address names or, if it names none, adds one.
func (s *Server) write(c *call, r request) (written writtenTask, err error) {
	repo, err := c.app.Repository(c.Context())
	if err != nil {
		return written, err
	}
	if err := r.check(); err != nil {
		return written, err
	}
	queue, err := repo.Queue(c.Context())
	if err != nil {
		return written, err
	}
	if id := c.PathValue("id"); id != "" {
		written.Task, err = queue.Edit(c.Context(), id, r.applyTo)
	} else {
		var req work.Request
		r.applyTo(&req)
		written.Task, err = queue.Add(c.Context(), req)
	}
	s.changes.notify()
	written.Warnings = c.warnings.list()
	return written, err
}

func (s *Server) writeAPI(c *call) (writtenTask, error) {
	r, err := decode[request](c)
	if err != nil {
		return writtenTask{}, err
	}
	return s.write(c, r)
}

func (s *Server) writeForm(c *call, values url.Values) (string, error) {
	var paths []string
	for line := range strings.Lines(values.Get("paths")) {
		if line = strings.TrimSpace(line); line != "" {
			paths = append(paths, line)
		}
	}
	written, err := s.write(c, request{
		Title: new(values.Get("title")), Body: new(values.Get("body")), Kind: new(values.Get("kind")),
		Acceptance: new(values.Get("acceptance")), Paths: &paths,
		After:            new(strings.Fields(strings.ReplaceAll(values.Get("after"), ",", " "))),
		AllowTestChanges: new(values.Has("allow_test_changes")),
	})
	if err != nil {
		return "", err
	}
	t := written.Task
	s.post(succeeded(t.ID, "Saved: "+first(t.Title), written.Warnings))
	return "/tasks/" + t.ID, nil
}

type requestView struct {
	frame
	// Task is the zero task on the page for a new one.
	Task  task.Task
	Kinds []referee.Kind
}

func requestPage(c *call) (view, error) {
	v := &requestView{
		frame: frame{Title: "New task", Section: "work", template: "request"},
		Kinds: referee.Kinds(),
	}
	var err error
	if c.PathValue("id") == "" {
		_, _, err = c.tasks() // outside a repository there is no form
	} else {
		v.Title = "Edit the task"
		_, v.Task, err = c.task()
	}
	return v, err
}
