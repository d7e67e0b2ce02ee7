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
	Runner   Runner
	// OpenSkills is called once, and only if a prompt has to be written, since it may ask for the user's consent.
	OpenSkills func(context.Context, *project.Project) (*workflow.Runner, error)
	// Report is told of each command that is tried, and each prompt that a model writes.
	Report, Warn func(string)
}

// A Service commissions projects into one repository. It is for one goroutine.
type Service struct {
	repo         *git.Repo
	projects     project.Store
	tasks        *task.Store
	queue        *work.Queue
	runner       Runner
	openSkills   func(context.Context, *project.Project) (*workflow.Runner, error)
	report, warn func(string)

	// skills is nil until it is needed.
	skills *workflow.Runner
}

// NewService returns a service.
func NewService(deps Deps) *Service {
	return &Service{
		repo: deps.Repo, projects: deps.Projects, tasks: deps.Tasks, queue: deps.Queue, runner: deps.Runner,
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
	// Added counts the tasks that are new, Corrected those with new terms, and Assembled the prompts that no model wrote.
	Added     int `json:"added"`
	Corrected int `json:"corrected"`
	Assembled int `json:"assembled"`
}

// Commands returns what a model has proposed for a project, for the user to see before [Service.Run]:
// the verify commands, and a grant of trust for each acceptance command that is about to be tried.
func (s *Service) Commands(ctx context.Context, id string) (project.Verify, [][]string, error) {
	p, _, err := s.open(id)
	if err != nil {
		return project.Verify{}, nil, err
	}
	grants, err := Grants(ctx, s.tasks, p)
	return p.Verify, grants, err
}

// Grants lists the acceptance commands of a project that no task in the store has yet, each to be trusted as a whole.
// A track whose task is in another clone has none here, and its command is tried anew.
func Grants(ctx context.Context, store *task.Store, p *project.Project) (grants [][]string, _ error) {
	existing, err := store.OfProject(ctx, p.ID)
	if err != nil {
		return nil, err
	}
	tasks := bySource(existing)
	for _, track := range p.Tracks {
		_, hasTask := tasks[source(p, track.ID)]
		if track.Acceptance != "" && (!hasTask || track.Was != nil) {
			grants = append(grants, track.Trust())
		}
	}
	return grants, nil
}

// A job is what one run does for a track.
type job struct {
	track project.Track
	// task is nil for a track that has none.
	task    *task.Task
	correct bool
	// draft is set once the prompt is written.
	draft task.Task
}

// hasNewAcceptance reports whether the job gives a task an acceptance command that has not been tried.
func (j *job) hasNewAcceptance() bool {
	switch {
	case j.track.Acceptance == "":
		return false
	case j.task == nil:
		return true
	}
	return j.correct && j.track.Acceptance != j.track.Was.Acceptance
}

// Run creates a task for each track that has none, and corrects the task of each track that has changed.
// It tries their acceptance commands first, and then writes their prompts.
func (s *Service) Run(ctx context.Context, opts Options) (Result, error) {
	p, tracks, err := s.open(opts.Project)
	if err != nil {
		return Result{}, err
	}
	jobs, built, err := s.plan(ctx, p, tracks, opts)
	if err != nil {
		return Result{}, err
	}
	var untried []project.Track
	for _, j := range jobs {
		if j.hasNewAcceptance() {
			untried = append(untried, j.track)
		}
	}
	if err := s.try(ctx, p, untried); err != nil {
		return Result{}, err
	}

	result := Result{Project: p.ID}
	for _, j := range jobs {
		asked := opts
		if j.correct {
			asked.Revision = strings.TrimSpace(correctionRequest + "\n\n" + opts.Revision)
		}
		instructions, err := s.prompt(ctx, p, j.track, asked, &result)
		if err != nil {
			return Result{}, err
		}
		j.draft = s.draft(p, j.track, instructions)
	}
	if err := s.store(ctx, p, jobs, &result); err != nil {
		return Result{}, err
	}
	if result.Tasks, err = s.tasks.OfProject(ctx, p.ID); err != nil {
		return Result{}, err
	}
	return result, s.record(ctx, p.ID, bySource(result.Tasks), jobs, built)
}

// plan returns a job for each track that needs a task, a correction or a new prompt.
// It also returns the tracks that were commissioned in another clone, and are built.
func (s *Service) plan(
	ctx context.Context, p *project.Project, tracks []project.Track, opts Options,
) (jobs []*job, builtElsewhere []project.Track, _ error) {
	existing, err := s.tasks.OfProject(ctx, p.ID)
	if err != nil {
		return nil, nil, err
	}
	if len(existing) == 0 && p.Commissioned() {
		s.warn("the tracks of " + p.ID + " were commissioned before, in another clone or with DOJO_DATABASE_URL set otherwise. " +
			"Those that are not built get new tasks here, so cancel one set")
	}
	tasks := bySource(existing)
	for _, track := range tracks {
		t, exists := tasks[source(p, track.ID)]
		switch {
		case exists && s.correctable(track, t):
			jobs = append(jobs, &job{track: track, task: &t, correct: true})
		case exists && opts.Revision != "" && t.Instructable():
			jobs = append(jobs, &job{track: track, task: &t})
		case exists:
		case track.Task != "":
			built, err := s.builtElsewhere(ctx, track)
			if err != nil {
				return nil, nil, err
			}
			if built {
				builtElsewhere = append(builtElsewhere, track)
			} else {
				jobs = append(jobs, &job{track: track})
			}
		case track.Status == project.Completed:
			built, err := s.built(ctx, track)
			if err != nil {
				return nil, nil, err
			}
			if !built {
				jobs = append(jobs, &job{track: track})
			}
		default:
			jobs = append(jobs, &job{track: track})
		}
	}
	return jobs, builtElsewhere, nil
}

// store adds the new tasks first, since a corrected one may depend on them.
func (s *Service) store(ctx context.Context, p *project.Project, jobs []*job, result *Result) error {
	var drafts []task.Task
	for _, j := range jobs {
		if j.task == nil {
			drafts = append(drafts, j.draft)
		}
	}
	added, err := s.tasks.AddAll(ctx, drafts)
	if err != nil {
		return err
	}
	result.Added = len(added)
	tasks, err := s.tasks.OfProject(ctx, p.ID)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		switch {
		case j.task == nil:
			continue
		case j.correct:
			result.Corrected++
			err = s.correct(ctx, p, j.track, j.draft.Spec.Instructions, bySource(tasks))
		default:
			err = s.tasks.Instruct(ctx, j.task.ID, j.draft.Spec.Instructions)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func bySource(tasks []task.Task) map[string]task.Task {
	found := map[string]task.Task{}
	for _, t := range tasks {
		found[t.Source] = t
	}
	return found
}

// open returns the project, and its tracks with each after its dependencies.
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
			"the project %s has no tracks, as no agent or model has yet answered `%s`: "+
				"run it again with --agent NAME, or with a model connected", p.ID, p.Command("tracks"))
	}
	if len(p.Tracks) == 0 {
		return nil, nil, fault.Input("project",
			"the project %s has no tracks to commission: make them with `%s`", p.ID, p.Command("tracks"))
	}
	tracks, err := p.Ordered()
	return p, tracks, err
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
func (s *Service) record(ctx context.Context, id string, tasks map[string]task.Task, jobs []*job, built []project.Track) error {
	_, err := s.projects.Update(ctx, id, func(p *project.Project) error {
		for _, track := range built {
			p.MarkBuilt(track.ID, track.Acceptance)
		}
		for _, j := range jobs {
			if j.correct || j.task == nil && j.track.Was != nil {
				p.Settle(j.track.ID, j.track.Terms())
			}
		}
		changed := len(jobs) > 0
		for _, track := range slices.Clone(p.Tracks) {
			t, exists := tasks[source(p, track.ID)]
			proofChanged := track.Was != nil && !track.Was.SameProof(track.Terms())
			if t.Status == task.Accepted && proofChanged {
				p.Withdraw(track.ID)
			}
			if !exists || track.Task == t.ID {
				continue
			}
			changed = true
			if err := p.Commission(track.ID, t.ID); err != nil {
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
		if p.Phase == project.Implementing {
			return nil
		}
		return p.SetPhase(project.Commissioning)
	})
	return err
}
