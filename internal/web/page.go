package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/work/task"
)

//go:embed templates static
var files embed.FS

// pages holds a set of templates for each page, and the static files, by name.
type pages struct {
	sets   map[string]*template.Template
	assets map[string]asset
}

type asset struct {
	content []byte
	digest  string
}

func loadPages(now func() time.Time) (pages, error) {
	p := pages{map[string]*template.Template{}, map[string]asset{}}
	funcs := formats(now)
	funcs["asset"] = func(name string) string { return "/static/" + name + "?v=" + p.assets[name].digest }
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch dir, base := path.Split(name); dir {
		case "static/":
			var content []byte
			content, err = files.ReadFile(name)
			p.assets[base] = asset{content, fmt.Sprintf("%.6x", sha256.Sum256(content))}
		case "templates/pages/":
			page := strings.TrimSuffix(base, ".html")
			p.sets[page], err = template.New("").Funcs(funcs).ParseFS(files, "templates/*.html", name)
		}
		return err
	})
	return p, err
}

func (s *Server) static(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	a, ok := s.pages.assets[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	// A script imports another by its bare name. That address stays the same after an upgrade, so it is not cached.
	if r.URL.Query().Get("v") == a.digest {
		w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(a.content))
}

// A view is what a page shows. Each embeds a frame.
type view interface{ pageFrame() *frame }

// A frame is what surrounds every page.
type frame struct {
	Title string
	// Section is the one that is marked in the navigation.
	Section string
	// Source is the address that the page's live parts are refreshed from. It defaults to the page's own.
	Source string

	// Repository and Branch are empty outside a repository.
	Repository, Branch string
	Counts             map[task.Status]int
	// Progress tells of the accepts that wait, and Latest of a success. Either may be nil. Notices stay until they are dismissed.
	Progress, Latest *notice
	Notices          []notice
	Warnings         []string

	template string
	path     string
	query    url.Values
}

func (f *frame) pageFrame() *frame { return f }

// With returns the page's address with one parameter changed.
func (f *frame) With(name, value string) string { return withParam(f.path, f.query, name, value) }

// Count adds up the tasks in some statuses.
func (f *frame) Count(statuses ...task.Status) (n int) {
	for _, status := range statuses {
		n += f.Counts[status]
	}
	return n
}

func (s *Server) page(load func(*call) (view, error)) responder {
	return func(w http.ResponseWriter, c *call) error {
		v, err := load(c)
		if err != nil {
			return err
		}
		return s.render(w, c, http.StatusOK, v)
	}
}

func (s *Server) render(w http.ResponseWriter, c *call, status int, v view) error {
	f := v.pageFrame()
	f.path, f.query = c.URL.Path, c.query
	if f.Source == "" && c.Method == http.MethodGet {
		f.Source = localURL(f.path, f.query)
	}
	var stored accepts
	// The error is ignored: a page that needs the repository has already failed, and the others can do without.
	if repo, store, err := c.tasks(); err == nil {
		ref, _ := repo.Git.Branch(c.Context())
		f.Repository = filepath.Base(repo.Git.Root)
		f.Branch = strings.TrimPrefix(ref, "refs/heads/")
		f.Counts, _ = store.Counts(c.Context())
		stored = c.accepts()
	}
	s.fillNotices(f, stored)
	f.Warnings = c.warnings.list()
	var page bytes.Buffer
	if err := s.pages.sets[f.template].ExecuteTemplate(&page, "layout", v); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // a write fails only if the client has gone
	return nil
}
