// Package commission joins a project's tracks to tasks, and reports back what became of them.
package commission

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

//go:embed track.md
var trackTemplate string

// A Service commissions projects into one repository.
type Service struct {
	Projects project.Store
	Work     *work.Service
	// Write has a model write a track's prompt. It returns "" if there is none to ask.
	Write func(context.Context, Order) (string, error)
	Warn  func(string)
}

// An Order asks for one track's prompt.
type Order struct {
	Project *project.Project
	Track   project.Track
	// Outline describes the track, and Request is what the user added.
	Outline, Request string
	// Previous is the prompt to rework, as Revision says.
	Previous, Revision string
}

// Context is what the writer of the prompt is told about the track.
func (o Order) Context() string {
	if o.Revision == "" {
		return o.Outline
	}
	return o.Outline + "\n## The prompt so far\n\n" + o.Previous + "\n\n## How to rework it\n\n" + o.Revision + "\n"
}

// Options say what to commission.
type Options struct {
	// Project is the active one if it is empty.
	Project string
	// Request goes to whoever writes the prompts. Revision has them rework those of the tracks that have not been built.
	Request, Revision string
}

// A Result is a project's tasks after commissioning.
type Result struct {
	Project string      `json:"project"`
	Tasks   []task.Task `json:"tasks"`
	// Added counts the tasks that are new, and Assembled the prompts that no model wrote.
	Added     int `json:"added"`
	Assembled int `json:"assembled"`
	// Verify holds the commands that were proposed with the tracks.
	Verify project.Verify `json:"-"`
}

// Run writes a prompt and creates a task for each track that has none.
func (s *Service) Run(ctx context.Context, opts Options) (Result, error) {
	p, tracks, err := s.open(opts.Project)
	if err != nil {
		return Result{}, err
	}
	existing, err := s.Work.Store.OfProject(ctx, p.ID)
	if err != nil {
		return Result{}, err
	}
	if len(existing) == 0 && p.Commissioned() {
		s.Warn("the tracks of " + p.ID + " were commissioned before, in another clone or with DOJO_DATABASE_URL set otherwise. They get new tasks here, so cancel one set")
	}
	result := Result{Project: p.ID, Verify: p.Verify}
	var drafts []task.Task
	files := map[string]string{}
	for _, track := range tracks {
		at := slices.IndexFunc(existing, func(t task.Task) bool { return t.Source == source(p, track.ID) })
		if at >= 0 && (opts.Revision == "" || !existing[at].Instructable()) {
			continue
		}
		var instructions string
		if instructions, files[track.ID], err = s.prompt(ctx, p, track, opts, &result); err != nil {
			return Result{}, err
		}
		draft := s.draft(p, track, instructions)
		if at < 0 {
			drafts = append(drafts, draft)
		} else if err := s.Work.Store.Instruct(ctx, existing[at].ID, draft.Spec.Instructions); err != nil {
			return Result{}, err
		}
	}
	added, err := s.Work.Store.AddAll(ctx, drafts)
	if err != nil {
		return Result{}, err
	}
	if result.Tasks, err = s.Work.Store.OfProject(ctx, p.ID); err != nil {
		return Result{}, err
	}
	result.Added = len(added)
	return result, s.record(ctx, p.ID, result.Tasks, files)
}

// open returns the project, and its unfinished tracks with each after its dependencies.
func (s *Service) open(id string) (*project.Project, []project.Track, error) {
	p, err := s.Projects.Get(id)
	if err != nil {
		return nil, nil, err
	}
	if err := p.Writable(); err != nil {
		return nil, nil, err
	}
	if err := p.CheckHome(s.Work.Repo); err != nil {
		return nil, nil, err
	}
	if len(p.Tracks) == 0 && p.Pending != nil && p.Pending.Skill == skill.Tracks {
		return nil, nil, fault.Input("project", "the project %s has no tracks, as no agent or model has yet answered `dojo tracks`: run it again with --agent NAME, or with a model connected", p.ID)
	} else if len(p.Tracks) == 0 {
		return nil, nil, fault.Input("project", "the project %s has no tracks to commission: make them with `dojo tracks`", p.ID)
	}
	tracks, err := p.Ordered()
	return p, slices.DeleteFunc(tracks, func(t project.Track) bool { return t.Task == "" && t.Status == project.Completed }), err
}

// source is what makes commissioning twice add nothing, even after a crash between the two stores.
func source(p *project.Project, track string) string { return "track " + p.ID + " " + track }

// prompt saves a track's prompt, and returns its file and the instructions for the track's agent.
func (s *Service) prompt(ctx context.Context, p *project.Project, track project.Track, opts Options, result *Result) (instructions, file string, err error) {
	order := Order{Project: p, Track: track, Request: opts.Request, Revision: opts.Revision}
	page, err := template.New("").Funcs(template.FuncMap{"quote": agent.Quote, "join": strings.Join, "line": project.Line}).Parse(trackTemplate)
	if err != nil {
		return "", "", err
	}
	var outline strings.Builder
	if err := page.Execute(&outline, track); err != nil {
		return "", "", err
	}
	order.Outline = outline.String()
	if track.PromptFile != nil {
		// An imported project may name a prompt that is gone, and then gets a new one.
		file, order.Previous, _ = p.Read(*track.PromptFile)
	}
	text := order.Previous
	if text == "" || opts.Revision != "" {
		if text, err = s.Write(ctx, order); err != nil {
			return "", "", err
		}
	}
	assembled := text == ""
	brief, err := p.Brief(assembled)
	if err != nil {
		return "", "", err
	}
	background := "\n\n## The project\n\n" + agent.Quote(brief) + "\n"
	if assembled {
		result.Assembled++
		text, background = strings.TrimSpace(order.Outline+"\n"+opts.Request+"\n\n"+opts.Revision)+background, ""
	}
	if text != order.Previous {
		_, err = s.Projects.Update(ctx, p.ID, func(p *project.Project) (err error) {
			file, err = p.Save(project.Prompts, "track-"+track.ID+".md", text, skill.Prompt)
			return err
		})
	}
	return strings.TrimSpace(text) + background, file, err
}

func (s *Service) draft(p *project.Project, track project.Track, instructions string) task.Task {
	if track.Acceptance == "" {
		s.Warn("the track " + track.ID + " has no acceptance command, so only the verify commands can vouch for it")
	}
	t := s.Work.FromTemplate(task.Task{
		Type: task.Track, Title: project.Line(track.Name), Origin: task.FromPerson, Project: p.ID, Source: source(p, track.ID),
		Spec: task.Spec{
			Scope:      referee.Scope{Paths: track.Paths},
			Acceptance: track.Acceptance, NeedsTrust: true, AllowTestChanges: track.AllowTestChanges,
		},
	})
	t.Spec.Instructions = strings.TrimSpace(t.Spec.Instructions + "\n\n" + instructions)
	for _, id := range track.Dependencies {
		t.DependsOn = append(t.DependsOn, source(p, id))
	}
	return t
}

// record ties the tracks to their tasks, and moves the project on if that is news.
func (s *Service) record(ctx context.Context, id string, tasks []task.Task, files map[string]string) error {
	_, err := s.Projects.Update(ctx, id, func(p *project.Project) error {
		news := len(files) > 0
		for _, track := range slices.Clone(p.Tracks) {
			at := slices.IndexFunc(tasks, func(t task.Task) bool { return t.Source == source(p, track.ID) })
			if at < 0 || track.Task == tasks[at].ID && files[track.ID] == "" {
				continue
			}
			news = true
			if err := p.Commission(track.ID, tasks[at].ID, files[track.ID]); err != nil {
				return err
			}
		}
		if !news {
			return nil
		}
		if p.Home() == nil {
			p.Bind(s.Work.Repo)
		}
		p.Finish(skill.Prompt)
		return p.SetPhase(project.Commissioning)
	})
	return err
}

// Started moves on the projects that were waiting for work on their tracks to begin.
func Started(ctx context.Context, projects project.Store, result work.Result) error {
	moved := map[string]bool{}
	for _, t := range result.Tasks {
		if t.Project == "" || moved[t.Project] || !slices.Contains(result.Attempted, t.ID) {
			continue
		}
		moved[t.Project] = true
		if p, err := projects.Get(t.Project); err != nil || p.Phase != project.Commissioning {
			continue // tasks outlive a project that was moved or deleted
		}
		if _, err := projects.Update(ctx, t.Project, func(p *project.Project) error { return p.SetPhase(project.Implementing) }); err != nil {
			return err
		}
	}
	return nil
}
