package status

import (
	"strconv"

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
	next := "dojo " + p.Next()
	if p.Meta.Archived {
		next = "dojo archive " + p.ID + " --undo"
	}
	return &Project{
		ID: p.ID, Description: p.Meta.Description, Phase: p.Phase, Archived: p.Meta.Archived, Dir: p.Dir, Repository: p.Home(),
		Tracks: p.Tracks, Pending: p.Pending, Activity: p.Recent(recent), LastUpdated: p.LastUpdated, Next: next,
	}
}

// Add puts a project in the overview. named says that it was asked for by name,
// and elsewhere that it belongs to a repository other than the overview's.
func (o *Overview) Add(p *project.Project, named, elsewhere bool) {
	o.Project = OfProject(p)
	o.Project.Elsewhere = elsewhere
	switch working := p.Next() == "work"; {
	case p.Meta.Archived:
	case working && elsewhere:
		o.Project.Next = "dojo -C " + strconv.Quote(p.Home().Root) + " status"
	case working && o.Repository != nil && !o.Repository.idle():
		o.Project.Next = o.Next // the tasks know better whether to work, wait or unblock
	case named && !working:
		o.Project.Next += " @" + p.ID
	}
	// What waits for the user in this repository comes before the project's next phase.
	if o.Repository == nil || named || !elsewhere && o.Repository.idle() {
		o.Next = o.Project.Next
	}
}
