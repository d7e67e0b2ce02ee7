package tool

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/fault"
)

// In an update, an empty string leaves things as they are.
type updateInput struct {
	Phase             project.Phase  `json:"phase,omitempty"`
	LastSkill         string         `json:"lastSkill,omitempty" jsonschema:"the skill that has just finished"`
	CurrentTrack      string         `json:"currentTrack,omitempty"`
	ClearCurrentTrack bool           `json:"clearCurrentTrack,omitempty"`
	AddTrack          *trackInput    `json:"addTrack,omitempty" jsonschema:"needs a name; its dependencies must exist"`
	UpdateTrack       *trackInput    `json:"updateTrack,omitempty" jsonschema:"a commissioned track takes no status, and a correction reaches its task when the user commissions again"`
	AddDecision       *decisionInput `json:"addDecision,omitempty"`
	AddSpec           *specInput     `json:"addSpec,omitempty"`
	target
}

// trackInput has no field for a task: only dojo commissions.
type trackInput struct {
	ID               string         `json:"id"`
	Name             string         `json:"name,omitempty"`
	Description      string         `json:"description,omitempty"`
	Status           project.Status `json:"status,omitempty" jsonschema:"completed needs the acceptance command to pass on the latest commit"`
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
	proven, err := t.proveCompleted(ctx, &in)
	if err != nil {
		return updateResult{}, err
	}
	p, err := t.store.Update(ctx, in.ProjectID, func(p *project.Project) error {
		completed, err := in.completes(p)
		for _, track := range completed {
			if command, ok := proven[track.ID]; !ok || command != track.Acceptance {
				return fault.Input("track", "track %s changed while its acceptance command ran: try again", track.ID)
			}
		}
		return err
	})
	if err != nil {
		return updateResult{}, err
	}
	return updateResult{true, p.Phase}, nil
}

// proveCompleted tries the change on a copy of the project, and runs the acceptance command of each track that it
// completes. That is too slow to do under the store's lock. It returns the commands that passed, by track.
func (t projects) proveCompleted(ctx context.Context, in *updateInput) (map[string]string, error) {
	if in.AddTrack == nil && in.UpdateTrack == nil {
		return nil, nil
	}
	p, err := t.store.View(ctx, in.ProjectID)
	if err != nil {
		return nil, err
	}
	in.ProjectID = p.ID // another may be active by the time of the change
	if err := p.Writable(); err != nil {
		return nil, err
	}
	completed, err := in.completes(p)
	if err != nil {
		return nil, err
	}
	proven := map[string]string{}
	for _, track := range completed {
		if track.Acceptance == "" {
			return nil, fault.Input("track",
				"track %s has no acceptance command, so nothing shows that it is built: give it one that passes now", track.ID)
		}
		if err := t.store.Prove(ctx, p, track); err != nil {
			return nil, err
		}
		proven[track.ID] = track.Acceptance
	}
	return proven, nil
}

// completes applies the change, and returns the tracks that it makes completed, or completed by another command.
func (in updateInput) completes(p *project.Project) (completed []project.Track, _ error) {
	before := slices.Clone(p.Tracks)
	if err := in.apply(p); err != nil {
		return nil, err
	}
	for _, t := range p.Tracks {
		already := func(old project.Track) bool {
			return old.ID == t.ID && old.Status == t.Status && old.Acceptance == t.Acceptance
		}
		if t.Task == "" && t.Status == project.Completed && !slices.ContainsFunc(before, already) {
			completed = append(completed, t)
		}
	}
	return completed, nil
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
		return t.StatusFixed()
	}
	t.Name = cmp.Or(in.Name, t.Name)
	t.Description = cmp.Or(in.Description, t.Description)
	t.Status = cmp.Or(in.Status, t.Status)
	t.Acceptance = cmp.Or(in.Acceptance, t.Acceptance)
	if in.AllowTestChanges != nil {
		t.AllowTestChanges = *in.AllowTestChanges
	}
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
