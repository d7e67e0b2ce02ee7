// Package commission joins a project's tracks to tasks, and reports back what became of them.
package commission

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/plan/workflow"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// Deps are what a [Service] uses.
type Deps struct {
	Repo     *git.Repo
	Projects project.Store
	Tasks    *task.Store
	Queue    *work.Queue
	// OpenSkills is called once, and only if a prompt has to be written, since it may ask for the user's consent.
	OpenSkills func(context.Context, *project.Project) (*workflow.Runner, error)
	// Report is told of each prompt that a model writes.
	Report, Warn func(string)
}

// A Service commissions projects into one repository. It is for one goroutine.
type Service struct {
	repo         *git.Repo
	projects     project.Store
	tasks        *task.Store
	queue        *work.Queue
	openSkills   func(context.Context, *project.Project) (*workflow.Runner, error)
	report, warn func(string)

	// skills is nil until it is needed.
	skills *workflow.Runner
}

// NewService returns a service.
func NewService(deps Deps) *Service {
	return &Service{
		repo: deps.Repo, projects: deps.Projects, tasks: deps.Tasks, queue: deps.Queue,
		openSkills: deps.OpenSkills, report: deps.Report, warn: deps.Warn,
	}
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
	existing, err := s.tasks.OfProject(ctx, p.ID)
	if err != nil {
		return Result{}, err
	}
	if len(existing) == 0 && p.Commissioned() {
		s.warn("the tracks of " + p.ID + " were commissioned before, in another clone or with DOJO_DATABASE_URL set otherwise. " +
			"They get new tasks here, so cancel one set")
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
		} else if err := s.tasks.Instruct(ctx, existing[at].ID, draft.Spec.Instructions); err != nil {
			return Result{}, err
		}
	}
	added, err := s.tasks.AddAll(ctx, drafts)
	if err != nil {
		return Result{}, err
	}
	if result.Tasks, err = s.tasks.OfProject(ctx, p.ID); err != nil {
		return Result{}, err
	}
	result.Added = len(added)
	return result, s.record(ctx, p.ID, result.Tasks, files)
}

// open returns the project, and its unfinished tracks with each after its dependencies.
func (s *Service) open(id string) (*project.Project, []project.Track, error) {
	p, err := s.projects.Get(id)
	if err != nil {
		return nil, nil, err
	}
	if err := p.Writable(); err != nil {
		return nil, nil, err
	}
	if err := p.CheckHome(s.repo); err != nil {
		return nil, nil, err
	}
	if len(p.Tracks) == 0 && p.Pending != nil && p.Pending.Skill == skill.Tracks {
		return nil, nil, fault.Input("project",
			"the project %s has no tracks, as no agent or model has yet answered `dojo tracks`: "+
				"run it again with --agent NAME, or with a model connected", p.ID)
	}
	if len(p.Tracks) == 0 {
		return nil, nil, fault.Input("project", "the project %s has no tracks to commission: make them with `dojo tracks`", p.ID)
	}
	tracks, err := p.Ordered()
	return p, slices.DeleteFunc(tracks, func(t project.Track) bool { return t.Task == "" && t.Status == project.Completed }), err
}

// source returns the key that ties a task to its track. The task store keeps one task for each key,
// so commissioning twice adds nothing, even if dojo crashed before it updated the project.
func source(p *project.Project, track string) string { return "track " + p.ID + " " + track }

func (s *Service) draft(p *project.Project, track project.Track, instructions string) task.Task {
	if track.Acceptance == "" {
		s.warn("the track " + track.ID + " has no acceptance command, so only the verify commands can vouch for it")
	}
	t := s.queue.FromTemplate(task.Task{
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

// record ties the tracks to their tasks, and moves the project to the commissioning phase if anything changed.
func (s *Service) record(ctx context.Context, id string, tasks []task.Task, files map[string]string) error {
	_, err := s.projects.Update(ctx, id, func(p *project.Project) error {
		changed := len(files) > 0
		for _, track := range slices.Clone(p.Tracks) {
			at := slices.IndexFunc(tasks, func(t task.Task) bool { return t.Source == source(p, track.ID) })
			if at < 0 || track.Task == tasks[at].ID && files[track.ID] == "" {
				continue
			}
			changed = true
			if err := p.Commission(track.ID, tasks[at].ID, files[track.ID]); err != nil {
				return err
			}
		}
		if !changed {
			return nil
		}
		if p.Home() == nil {
			p.Bind(s.repo)
		}
		p.Finish(skill.Prompt)
		return p.SetPhase(project.Commissioning)
	})
	return err
}
