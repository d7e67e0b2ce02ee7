package chat

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"strings"
	"text/template"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
)

//go:embed prompt.md.tmpl
var promptTemplate string

// The prompt is paid for in every turn, so it has only the latest decisions, and the start of each long text.
const (
	promptDecisions = 3
	promptText      = 300
)

// Prompt tells the chat's agent which project is at hand and, if a skill waits
// there, how to run it. With no such project it is empty.
func (r Router) Prompt(ctx context.Context) (string, error) {
	id, err := r.requestedProject()
	if err != nil {
		return "", err
	}
	p, err := r.Projects.View(ctx, id)
	if errors.Is(err, project.ErrNoActive) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	data := struct {
		*project.Project
		Latest       []project.Decision
		Instructions string
	}{Project: p, Latest: p.Decisions[max(0, len(p.Decisions)-promptDecisions):]}
	if p.Pending != nil {
		// The original plugin may have asked for a skill that dojo lacks. The agent is then told only its name.
		if s, unknown := skill.Find(p.Pending.Skill); unknown == nil {
			if data.Instructions, err = s.Guide(); err != nil {
				return "", err
			}
		}
	}
	// JSON escapes angle brackets and line breaks, so no text of the project's can close the block or start a line in it.
	quote := func(text string) (string, error) {
		quoted, err := json.Marshal(text)
		return string(quoted), err
	}
	funcs := template.FuncMap{"quote": quote, "clip": func(text string) string { return project.Clip(text, promptText) }}
	var text strings.Builder
	err = template.Must(template.New("").Funcs(funcs).Parse(promptTemplate)).Execute(&text, data)
	return strings.TrimSpace(text.String()), err
}

// requestedProject returns the project in which a skill was last asked for.
// It returns "", for the active project, if there is none or the active one has been used since.
func (r Router) requestedProject() (id string, _ error) {
	listing, err := r.Projects.List(false)
	if err != nil {
		return "", err
	}
	var since string // timestamps have one width and one zone, so they sort as text
	for _, meta := range listing.Projects {
		if listing.Active != nil && meta.ID == *listing.Active {
			since = meta.LastAccessedAt
		}
	}
	for _, meta := range listing.Projects {
		if meta.LastAccessedAt <= since {
			continue
		}
		// A damaged project is no reason to keep the others from the agent, and List has warned of it.
		if p, err := r.Projects.Get(meta.ID); err == nil && p.Pending != nil && p.Pending.RequestedAt > since {
			id, since = p.ID, p.Pending.RequestedAt
		}
	}
	return id, nil
}
