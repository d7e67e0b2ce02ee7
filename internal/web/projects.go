package web

import (
	"cmp"
	"errors"
	"html/template"
	"io/fs"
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
	var o status.Overview
	repo, err := c.app.Repository(c.Context())
	o.Add(p, true, p.Home() != nil && (err != nil || !p.In(repo.Git)))
	return p, projectDetail{o.Project, p.Decisions, p.Artifacts}, nil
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

// HTML renders Markdown. Any other file is shown as it is written.
func (a artifact) HTML() (template.HTML, error) {
	if !slices.Contains([]string{"", ".md", ".markdown"}, strings.ToLower(path.Ext(a.Path))) {
		return "", nil
	}
	return markdown.HTML(a.Content)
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
}

// A phaseStep is a phase, which is "past", "current" or "ahead".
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
	id := cmp.Or(c.PathValue("id"), v.Active)
	if id == "" && len(v.List.Projects) == 0 {
		store, err := c.app.Projects(c.Context())
		if err != nil {
			return nil, err
		}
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
	current := slices.Index(project.Phases(), p.Phase)
	for i, phase := range project.Phases() {
		v.Phases = append(v.Phases, phaseStep{phase, []string{"past", "current", "ahead"}[cmp.Compare(i, current)+1]})
	}
	v.Asked = c.PathValue("path")
	if v.Asked != "" {
		v.Open.Path, v.Open.Content, err = p.Read(v.Asked)
		return v, err
	}
	// With no path in the address, the page shows the newest artifact that still exists.
	for _, a := range slices.Backward(p.Artifacts) {
		v.Open.Path, v.Open.Content, err = p.Read(a.Path())
		if err == nil {
			v.Asked = a.Path()
			break
		}
		if !errors.Is(err, fs.ErrNotExist) {
			c.app.Warn(err.Error())
		}
	}
	return v, nil
}

// Link returns the address of one of the project's artifacts.
func (v *projectView) Link(name string) string {
	return local("/projects/"+v.Project.ID+"/artifacts/"+name, v.query) + "#artifacts"
}
