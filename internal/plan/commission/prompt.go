package commission

import (
	"context"
	_ "embed"
	"strings"
	"text/template"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/plan/workflow"
	"github.com/dojo/dojo/internal/sys/display"
)

//go:embed track.md
var trackTemplate string

// A promptRequest asks for one track's prompt.
type promptRequest struct {
	Project *project.Project
	Track   project.Track
	// Outline describes the track, and Request is what the user added.
	Outline, Request string
	// Previous is the prompt to rework, as Revision says.
	Previous, Revision string
}

// context is what the writer of the prompt is told about the track.
func (req promptRequest) context() string {
	if req.Revision == "" {
		return req.Outline
	}
	return req.Outline + "\n## The prompt so far\n\n" + req.Previous + "\n\n## How to rework it\n\n" + req.Revision + "\n"
}

// prompt saves a track's prompt, and returns the instructions for the track's agent.
func (s *Service) prompt(ctx context.Context, p *project.Project, track project.Track, opts Options, result *Result) (string, error) {
	req := promptRequest{Project: p, Track: track, Request: opts.Request, Revision: opts.Revision}
	funcs := template.FuncMap{"quote": display.Fence, "join": strings.Join, "line": project.Line}
	page, err := template.New("").Funcs(funcs).Parse(trackTemplate)
	if err != nil {
		return "", err
	}
	var outline strings.Builder
	if err := page.Execute(&outline, track); err != nil {
		return "", err
	}
	req.Outline = outline.String()
	if track.PromptFile != nil {
		// An imported project may name a prompt that is gone, and then gets a new one.
		_, req.Previous, _ = p.Read(*track.PromptFile)
	}
	text := req.Previous
	if text == "" || opts.Revision != "" {
		if text, err = s.write(ctx, req); err != nil {
			return "", err
		}
	}
	assembled := text == ""
	brief, err := p.Brief(assembled)
	if err != nil {
		return "", err
	}
	background := "\n\n## The project\n\n" + display.Fence(brief) + "\n"
	if assembled {
		result.Assembled++
		text = strings.TrimSpace(req.Outline+"\n"+opts.Request+"\n\n"+opts.Revision) + background
		background = ""
	}
	if text != req.Previous {
		err = s.savePrompt(ctx, p.ID, track.ID, text)
	}
	return strings.TrimSpace(text) + background, err
}

// savePrompt ties a prompt to its track at once, so that a run which stops later need not pay for it again.
func (s *Service) savePrompt(ctx context.Context, projectID, trackID, text string) error {
	_, err := s.projects.Update(context.WithoutCancel(ctx), projectID, func(p *project.Project) error {
		file, err := p.Save(project.Prompts, "track-"+trackID+".md", text, skill.Prompt)
		if err == nil {
			p.SetPrompt(trackID, file)
		}
		return err
	})
	return err
}

// write has a model write a track's prompt. It returns "" if there is none to ask.
func (s *Service) write(ctx context.Context, req promptRequest) (string, error) {
	writer, err := skill.Find(skill.Prompt)
	if err != nil {
		return "", err
	}
	if s.skills == nil {
		if s.skills, err = s.openSkills(ctx, req.Project); err != nil {
			return "", err
		}
	}
	if !s.skills.Available() {
		return "", nil
	}
	s.report("Writing the prompt for " + req.Track.Name)
	result, err := s.skills.Draft(ctx, workflow.Request{
		Skill: writer, Project: req.Project, Text: req.Request, Context: req.context(),
	})
	return result.Text, err
}
