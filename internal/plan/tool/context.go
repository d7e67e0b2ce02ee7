package tool

import (
	"context"
	"errors"

	"github.com/dojo/dojo/internal/plan/project"
)

// recent is how many entries of the history the context has.
const recent = 10

type contextResult struct {
	Active  bool   `json:"active"`
	Message string `json:"message,omitempty"`
	*projectContext
}

type projectContext struct {
	ProjectID    string             `json:"projectId"`
	Phase        project.Phase      `json:"phase"`
	Tracks       []project.Track    `json:"tracks"`
	Decisions    []decision         `json:"decisions"`
	Specs        []project.Spec     `json:"specs"`
	CurrentTrack *string            `json:"currentTrack"`
	LastSkill    string             `json:"lastSkill"`
	Activity     []project.Activity `json:"recentActivity"`

	Description string             `json:"description"`
	Archived    bool               `json:"archived"`
	Pending     *project.Action    `json:"pendingAction"`
	Artifacts   []project.Artifact `json:"artifacts"`
	Brief       string             `json:"brief"`
	Next        string             `json:"next"`
}

type decision struct {
	Date  string `json:"date"`
	Topic string `json:"topic"`
}

func (t projects) getContext(ctx context.Context, in target) (contextResult, error) {
	p, err := t.store.View(ctx, in.ProjectID)
	if errors.Is(err, project.ErrNoActive) {
		return contextResult{Message: "No project is active, so answer in the conversation and save nothing."}, nil
	}
	if err != nil {
		return contextResult{}, err
	}
	c := &projectContext{
		ProjectID: p.ID, Phase: p.Phase, Tracks: p.Tracks, Decisions: []decision{}, Specs: p.Specs,
		CurrentTrack: p.CurrentTrack, LastSkill: p.LastSkill, Activity: p.Recent(recent),
		Description: p.Meta.Description, Archived: p.Meta.Archived, Pending: p.Pending, Artifacts: p.Artifacts,
		Next: p.Next().Command,
	}
	for _, d := range p.Decisions {
		c.Decisions = append(c.Decisions, decision{d.Date, d.Topic})
	}
	c.Brief, err = p.Brief(false)
	return contextResult{Active: true, projectContext: c}, err
}
