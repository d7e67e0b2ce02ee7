package status

import (
	"github.com/dojo/dojo/internal/plan/project"
)

// recent is how many entries of a project's history the overview has.
const recent = 5

// Project is where a project stands. Its JSON has the names of the project's own files.
type Project struct {
	ID          string              `json:"id"`
	Description string              `json:"description"`
	Phase       project.Phase       `json:"phase"`
	Archived    bool                `json:"archived"`
	Active      bool                `json:"active"`
	Dir         string              `json:"dir"`
	Repository  *project.Repository `json:"repository"`
	// Elsewhere says that its repository is not the one in the overview.
	Elsewhere   bool               `json:"elsewhere"`
	Tracks      []project.Track    `json:"tracks"`
	Pending     *project.Action    `json:"pendingAction"`
	Activity    []project.Activity `json:"recentActivity"`
	LastUpdated string             `json:"lastUpdated"`
	// Next is the command that takes the project further.
	Next string `json:"next"`
}

// OfProject returns the overview of a project, as [project.Store.View] gives it.
func OfProject(p *project.Project) *Project {
	return &Project{
		ID: p.ID, Description: p.Meta.Description, Phase: p.Phase, Archived: p.Meta.Archived, Dir: p.Dir,
		Repository: p.Home(), Elsewhere: p.Elsewhere(), Active: p.Active,
		Tracks: p.Tracks, Pending: p.Pending, Activity: p.Recent(recent), LastUpdated: p.LastUpdated, Next: p.Next().Command,
	}
}

// add puts a project in the overview. named says that it was asked for by name.
func (o *Overview) add(p *project.Project, named bool) {
	o.Project = OfProject(p)
	// What waits for the user in this repository comes before more planning.
	if o.Repository == nil || named || !p.Elsewhere() && (p.Next().Building || o.Repository.idle()) {
		o.Next = o.Project.Next
	}
}
