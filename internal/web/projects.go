package web

import (
	"cmp"
	"errors"
	"html/template"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/app/status"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/plan/project"
)

type projectList struct {
	project.Listing
	paging
}

func listProjects(c *call) (list projectList, err error) {
	store, err := c.app.Projects(c.Context())
	if err != nil {
		return list, err
	}
	all, err := c.flag("all")
	if err != nil {
		return list, err
	}
	if list.Listing, err = store.List(all); err != nil {
		return list, err
	}
	list.Projects, list.paging, err = paged(c, list.Projects)
	return list, err
}

type projectDetail struct {
	Project   *status.Project    `json:"project"`
	Decisions []project.Decision `json:"decisions"`
	Artifacts []project.Artifact `json:"artifacts"`
}

func (c *call) project(id string) (*project.Project, projectDetail, error) {
	store, err := c.app.Projects(c.Context())
	if err != nil {
		return nil, projectDetail{}, err
	}
	p, err := store.View(c.Context(), id)
	if err != nil {
		return nil, projectDetail{}, err
	}
	return p, projectDetail{status.OfProject(p), p.Decisions, p.Artifacts}, nil
}

func showProject(c *call) (projectDetail, error) {
	_, detail, err := c.project(c.PathValue("id"))
	return detail, err
}

type artifact struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func showArtifact(c *call) (a artifact, err error) {
	p, _, err := c.project(c.PathValue("id"))
	if err == nil {
		a.Path, a.Content, err = p.Read(c.PathValue("path"))
	}
	return a, err
}

type projectView struct {
	frame
	projectDetail
	List   projectList
	Active string
	// Archived is counted only when no project is listed.
	Archived int
	Phases   []phaseStep
	Graph    graph
	// Open is the artifact on show, and Asked its path as the project lists it.
	Open  artifact
	Asked string

	shown *project.Project
}

// A phaseStep is a phase, which is "past", "skipped", "current" or "ahead".
type phaseStep struct {
	Name  project.Phase
	State string
}

func projectPage(c *call) (view, error) {
	v := &projectView{frame: frame{Title: "Projects", Section: "projects", template: "projects"}}
	var err error
	if v.List, err = listProjects(c); err != nil {
		return nil, err
	}
	if v.List.Active != nil {
		v.Active = *v.List.Active
	}
	store, err := c.app.Projects(c.Context())
	if err != nil {
		return nil, err
	}
	id := c.PathValue("id")
	if id == "" {
		if id, err = store.DefaultID(); err != nil {
			return nil, err
		}
	}
	id = cmp.Or(id, v.Active)
	if id == "" && len(v.List.Projects) == 0 {
		all, err := store.List(true)
		v.Archived = len(all.Projects) - v.List.Total
		return v, err
	}
	if id == "" {
		id = v.List.Projects[0].ID
	}
	p, detail, err := c.project(id)
	if err != nil && c.PathValue("id") == "" {
		c.app.Warn(err.Error()) // one damaged project must not hide the others
		return v, nil
	}
	if err != nil {
		return nil, err
	}
	v.Title = p.ID
	v.projectDetail = detail
	v.Graph = drawGraph(p.Tracks)
	v.shown, v.Phases = p, phaseSteps(p)
	v.Asked = c.PathValue("path")
	if v.Asked != "" {
		v.Open.Path, v.Open.Content, err = p.Read(v.Asked)
		return v, err
	}
	v.openNewestArtifact(c.app.Warn)
	return v, nil
}

// openNewestArtifact shows the newest artifact that can still be read, if there is one.
func (v *projectView) openNewestArtifact(warn func(string)) {
	for _, a := range slices.Backward(v.shown.Artifacts) {
		found, content, err := v.shown.Read(a.Path())
		if err == nil {
			v.Open = artifact{Path: found, Content: content}
			v.Asked = a.Path()
			return
		}
		if !errors.Is(err, fs.ErrNotExist) {
			warn(err.Error())
		}
	}
}

// Link returns the address of one of the project's artifacts.
func (v *projectView) Link(name string) string {
	return localURL("/projects/"+v.Project.ID+"/artifacts/"+name, v.query) + "#artifacts"
}

func phaseSteps(p *project.Project) (steps []phaseStep) {
	current := slices.Index(project.Phases(), p.Phase)
	for i, phase := range project.Phases() {
		state := "skipped"
		switch {
		case i == current:
			state = "current"
		case i > current:
			state = "ahead"
		case p.Reached(phase):
			state = "past"
		}
		steps = append(steps, phaseStep{phase, state})
	}
	return steps
}

// Command returns a command that acts on the project that is shown. For an archived project, it is the one that restores it.
func (v *projectView) Command(name string) string {
	if v.Project.Archived {
		return v.Project.Next
	}
	return v.shown.Command(name)
}

// HTML renders the open artifact if it is Markdown. Any other file is shown as it is written.
func (v *projectView) HTML() (template.HTML, error) {
	if !slices.Contains([]string{"", ".md", ".markdown"}, strings.ToLower(path.Ext(v.Open.Path))) {
		return "", nil
	}
	return markdown.HTML(v.Open.Content, v.linkFromOpen)
}

// linkFromOpen returns the address of the artifact that a link in the open one leads to, or "" if that is none.
// Models write such a link from the artifact's folder, from the project's, or as a bare name.
func (v *projectView) linkFromOpen(dest string) string {
	to, err := url.Parse(dest)
	if err != nil || to.Scheme != "" || to.Host != "" || to.Path == "" {
		return ""
	}
	dir, name := path.Split(to.Path)
	for _, folder := range []string{path.Join(path.Dir(v.Open.Path), dir), strings.Trim(path.Join("/", dir), "/")} {
		for _, a := range v.Artifacts {
			inFolder := folder == "" || string(a.Category) == folder
			hasName := a.Filename == name || a.Filename == project.Slug(name)
			if inFolder && hasName {
				return v.Link(a.Path())
			}
		}
	}
	return ""
}
