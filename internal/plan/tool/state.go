package tool

import (
	"cmp"
	"context"
	"errors"

	"github.com/dojo/dojo/internal/plan/project"
)

// In an update, an empty string leaves things as they are.
type updateInput struct {
	Phase             project.Phase  `json:"phase,omitempty"`
	LastSkill         string         `json:"lastSkill,omitempty" jsonschema:"the skill that has just finished"`
	CurrentTrack      string         `json:"currentTrack,omitempty"`
	ClearCurrentTrack bool           `json:"clearCurrentTrack,omitempty"`
	AddTrack          *trackInput    `json:"addTrack,omitempty" jsonschema:"needs a name; its dependencies must exist"`
	UpdateTrack       *trackInput    `json:"updateTrack,omitempty" jsonschema:"a commissioned track takes only a name, description or promptFile"`
	AddDecision       *decisionInput `json:"addDecision,omitempty"`
	AddSpec           *specInput     `json:"addSpec,omitempty"`
	target
}

// trackInput has no field for a task: only dojo commissions.
type trackInput struct {
	ID               string         `json:"id"`
	Name             string         `json:"name,omitempty"`
	Description      string         `json:"description,omitempty"`
	Status           project.Status `json:"status,omitempty"`
	Dependencies     []string       `json:"dependencies,omitempty"`
	Paths            []string       `json:"paths,omitempty" jsonschema:"globs that it owns"`
	Acceptance       string         `json:"acceptance,omitempty" jsonschema:"a command that fails until it is built"`
	AllowTestChanges *bool          `json:"allowTestChanges,omitempty"`
	PromptFile       string         `json:"promptFile,omitempty"`
}

type decisionInput struct {
	Topic     string `json:"topic"`
	File      string `json:"file,omitempty"`
	Rationale string `json:"rationale,omitempty"`
}

type specInput struct {
	Version string `json:"version"`
	File    string `json:"file"`
}

type updateResult struct {
	Updated bool          `json:"updated"`
	Phase   project.Phase `json:"phase"`
}

func (t projects) updateState(ctx context.Context, in updateInput) (updateResult, error) {
	p, err := t.store.Update(ctx, in.ProjectID, in.apply)
	if err != nil {
		return updateResult{}, err
	}
	return updateResult{true, p.Phase}, nil
}

func (in updateInput) apply(p *project.Project) error {
	errs := []error{project.CheckText("lastSkill or currentTrack", in.LastSkill, in.CurrentTrack)}
	if in.Phase != "" {
		errs = append(errs, p.SetPhase(in.Phase))
	}
	if in.AddTrack != nil {
		errs = append(errs, in.AddTrack.add(p))
	}
	if in.UpdateTrack != nil {
		errs = append(errs, in.UpdateTrack.update(p))
	}
	if d := in.AddDecision; d != nil {
		errs = append(errs, p.Decide(project.Decision{Topic: d.Topic, File: d.File, Rationale: d.Rationale}))
	}
	if s := in.AddSpec; s != nil {
		errs = append(errs, p.AddSpec(s.Version, s.File))
	}
	if in.CurrentTrack != "" {
		p.CurrentTrack = &in.CurrentTrack
	} else if in.ClearCurrentTrack {
		p.CurrentTrack = nil
	}
	if in.LastSkill != "" {
		p.Finish(in.LastSkill)
	}
	return errors.Join(errs...)
}

func (in trackInput) add(p *project.Project) error {
	if err := p.AddTrack(project.Track{ID: in.ID, Name: in.Name}); err != nil {
		return err
	}
	return in.update(p)
}

func (in trackInput) update(p *project.Project) error {
	t, err := p.Track(in.ID)
	if err != nil {
		return err
	}
	// The stored status of a commissioned track is stale, so even that one is refused.
	if in.Status != "" && t.Task != "" {
		return t.Frozen()
	}
	t.Name, t.Description = cmp.Or(in.Name, t.Name), cmp.Or(in.Description, t.Description)
	t.Status, t.Acceptance = cmp.Or(in.Status, t.Status), cmp.Or(in.Acceptance, t.Acceptance)
	t.AllowTestChanges = *cmp.Or(in.AllowTestChanges, &t.AllowTestChanges)
	if in.Dependencies != nil {
		t.Dependencies = in.Dependencies
	}
	if in.Paths != nil {
		t.Paths = in.Paths
	}
	if in.PromptFile != "" {
		path, _, err := p.Read(in.PromptFile)
		if err != nil {
			return err
		}
		t.PromptFile = &path
	}
	return p.ChangeTrack(t)
}
