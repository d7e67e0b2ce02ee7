package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/plan/commission"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/source/taskfile"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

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
	added, err := service.Add(ctx, req)
	if err == nil {
		err = r.cautionAbout(ctx, added)
	}
	return added, err
}

// cautionAbout warns of what is more often a slip than not, before an agent is paid to find out.
func (r *Repository) cautionAbout(ctx context.Context, t task.Task) error {
	for _, path := range t.Spec.Scope.Paths {
		if r.mustHave(ctx, t.Base, path) != nil {
			r.app.Warn(fmt.Sprintf("--path %s matches nothing at HEAD. That is right only if the task is to create it", path))
		}
	}
	if t.Spec.Acceptance == "" {
		return nil
	}
	edited, err := r.Git.List(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for _, entry := range edited {
		if name := entry[3:]; tree.IsTest(name) || strings.Contains(t.Spec.Acceptance, name) {
			r.app.Warn(name + " is not committed as it is now, and the acceptance command sees only what is: commit it before `dojo work`")
			break
		}
	}
	return err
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
	runner := &attempt.Runner{Referee: r.referee(cfg), Store: store, Workspaces: r.workspaces, Trust: r.Trust, Pinned: r.pinned, Lessons: lessons, Report: report}
	if a := r.app; a.Tools != nil {
		runner.Tools = func(ctx context.Context, taskID string) (agent.Tools, func(), error) { return a.Tools(ctx, a, taskID) }
	}
	return &work.Service{Runner: runner, Now: r.app.Now}, err
}
