package app

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/attempt"
	"github.com/dojo/dojo/internal/commission"
	"github.com/dojo/dojo/internal/config"
	"github.com/dojo/dojo/internal/fault"
	"github.com/dojo/dojo/internal/land"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/task"
	"github.com/dojo/dojo/internal/taskfile"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/workspace"
)

// Referee returns the referee, provided that the repository's commands are trusted.
func (r *Repository) Referee(ctx context.Context) (*referee.Referee, error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	if err := r.Trust.Require(config.RepoFile, cfg.Commands); err != nil {
		return nil, err
	}
	_, untrusted, err := r.Capabilities(ctx)
	if err != nil {
		return nil, err
	}
	if len(untrusted) > 0 {
		return nil, r.Trust.Require(untrusted[0].Dir, untrusted[0].Grant())
	}
	r.judged = true
	return r.referee(cfg), nil
}

// referee has the capabilities if they have been loaded.
func (r *Repository) referee(cfg config.Config) *referee.Referee {
	return &referee.Referee{
		Repo: r.Git, Trees: r.Trees, Rules: enabledRules(cfg, r.extra...), Capabilities: r.checks, Config: cfg, Gates: gates(),
		Bench: &referee.Bench{Repo: r.Git, Workspaces: r.workspaces, Recipe: recipe(cfg)},
	}
}

// Verify judges what the revision head adds to base, under the settings of base. An empty head is the working tree.
func (r *Repository) Verify(ctx context.Context, base, head string, terms referee.Options) (receipt referee.Receipt, changed bool, err error) {
	if base, err = r.UseCommit(ctx, base); err != nil {
		return receipt, false, err
	}
	if head != "" {
		if head, err = r.Resolve(ctx, head); err != nil {
			return receipt, false, err
		}
	}
	judge, err := r.Referee(ctx)
	if err != nil {
		return receipt, false, err
	}
	return judge.Verify(ctx, base, head, terms)
}

func recipe(cfg config.Config) workspace.Recipe {
	return workspace.Recipe{
		Copy: cfg.Verify.Copy, Setup: cfg.Verify.Setup, Timeout: cfg.Verify.Timeout.Duration,
		Confine: cfg.Work.Confine, Writable: cfg.Work.Writable,
	}
}

// Work runs the main job. A dry run leaves out the capabilities that are not trusted, and so needs no trust.
func (r *Repository) Work(ctx context.Context, opts work.Options, report func(attempt.Event)) (work.Result, error) {
	head, err := r.Git.Head(ctx)
	if err != nil {
		return work.Result{}, err
	}
	if opts.Path != "" {
		if err := r.mustHave(ctx, head, opts.Path); err != nil {
			return work.Result{}, err
		}
	}
	if !opts.DryRun {
		if err := r.mayWork(ctx); err != nil {
			return work.Result{}, err
		}
	}
	_, untrusted, err := r.Capabilities(ctx)
	if err != nil {
		return work.Result{}, err
	}
	service, err := r.worker(ctx, !opts.DryRun, report)
	if err != nil {
		return work.Result{}, err
	}
	result, err := service.Run(ctx, opts)
	if opts.DryRun {
		result.Skipped = append(result.Skipped, Untrusted(untrusted)...)
		return result, err
	}
	if r.lander().Tidy(ctx); opts.Fleet != nil && ctx.Err() == nil {
		r.lander().TidyRemote(ctx)
	}
	projects, projectsErr := r.app.Projects(ctx)
	if projectsErr == nil {
		projectsErr = commission.Started(context.WithoutCancel(ctx), projects, result)
	}
	if projectsErr != nil {
		r.app.Warn("the project's phase was not moved on: " + projectsErr.Error())
	}
	return result, err
}

func (r *Repository) mustHave(ctx context.Context, commit, path string) error {
	t, err := r.Trees.Commit(ctx, commit)
	if err != nil {
		return err
	}
	return mustMatch(t, path)
}

// mayWork returns an error unless work can be judged and committed here.
func (r *Repository) mayWork(ctx context.Context) error {
	if _, err := r.Referee(ctx); err != nil {
		return err
	}
	return r.Git.CheckIdentity(ctx)
}

// Add queues a task that a person asks for.
func (r *Repository) Add(ctx context.Context, req work.Request) (task.Task, error) {
	service, err := r.worker(ctx, true, nil)
	if err != nil {
		return task.Task{}, err
	}
	return service.Add(ctx, req)
}

// Import adds the tasks of another tool's file, at a path as the user typed it.
func (r *Repository) Import(ctx context.Context, typed string) (file taskfile.File, added []task.Task, err error) {
	path := typed
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.app.Dir, typed)
	}
	content, err := os.Open(path)
	if err != nil {
		return file, nil, fault.Input("import", "cannot import %s: %w", typed, err)
	}
	defer content.Close()
	if file, err = taskfile.Read(typed, content); err != nil {
		return file, nil, err
	}
	for _, warning := range file.Warnings {
		r.app.Warn(warning)
	}
	// A file in the repository keeps its name when the clone moves.
	if inside, err := r.Path(path); err == nil {
		path = inside
	}
	if strings.Contains(path, "changes/archive/") {
		return file, nil, fault.Input("import", "%s belongs to an OpenSpec change that is finished and archived", typed)
	}
	service, err := r.worker(ctx, true, nil)
	if err == nil {
		added, err = service.Import(ctx, path, file)
	}
	return file, added, err
}

func (r *Repository) worker(ctx context.Context, writing bool, report func(attempt.Event)) (*work.Service, error) {
	cfg, err := r.Config()
	if err != nil {
		return nil, err
	}
	store, err := r.tasks(ctx, writing, writing)
	if err != nil {
		return nil, err
	}
	projects, err := r.app.Projects(ctx)
	lessons := func() (string, error) { return projects.Lessons(r.Git) }
	runner := &attempt.Runner{Referee: r.referee(cfg), Store: store, Workspaces: r.workspaces, Pinned: r.pinned, Lessons: lessons, Tools: r.app.Tools, Report: report}
	return &work.Service{Runner: runner, Trust: r.Trust, Now: r.app.Now}, err
}

// Decisions returns the service that rejects and cancels tasks, which runs none of the repository's commands.
func (r *Repository) Decisions(ctx context.Context) (*land.Service, error) {
	_, err := r.Tasks(ctx)
	return r.lander(), err
}

// Landing returns the service that also accepts tasks, provided that the repository's commands are trusted.
func (r *Repository) Landing(ctx context.Context) (*land.Service, error) {
	judge, err := r.Referee(ctx)
	if err != nil {
		return nil, err
	}
	service, err := r.Decisions(ctx)
	service.Referee = judge
	return service, err
}
