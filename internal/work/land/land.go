// Package land carries out a person's decisions on tasks. A [Review] shows changes and
// turns them down, a [Lander] delivers them to the user's branch or as pull requests,
// and [Maintenance] clears away what decided tasks and dead processes leave behind.
package land

import (
	"context"
	"errors"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// Deps are what a [Lander] uses.
type Deps struct {
	Repo        *git.Repo
	Workspaces  *workspace.Manager
	Trust       trust.Store
	Config      config.Config
	Store       *task.Store
	Referee     *referee.Referee
	Lab         *lab.Lab
	Maintenance *Maintenance
	// Warn is told what the person should know of a landing that goes ahead.
	Warn func(string)
}

// A Lander accepts tasks. That may run the repository's commands, which have to be trusted.
type Lander struct {
	repo        *git.Repo
	workspaces  *workspace.Manager
	trust       trust.Store
	config      config.Config
	store       *task.Store
	referee     *referee.Referee
	lab         *lab.Lab
	maintenance *Maintenance
	warn        func(string)
}

// NewLander returns a lander.
func NewLander(deps Deps) *Lander {
	return &Lander{
		repo: deps.Repo, workspaces: deps.Workspaces, trust: deps.Trust, config: deps.Config,
		store: deps.Store, referee: deps.Referee, lab: deps.Lab, maintenance: deps.Maintenance, warn: deps.Warn,
	}
}

// Options say what to accept.
type Options struct {
	// IDs name the tasks, or projects. With All it is every task that waits, less the code changes that were not tested.
	IDs []string
	All bool
	// PullRequest opens pull requests instead of moving the current branch.
	PullRequest bool
	// Seen holds the only commits that may land.
	Seen Seen
}

// A Result is what became of the tasks that were considered.
type Result struct {
	// Tasks are accepted, sent back, or still completed with the reason that they were left out.
	Tasks []task.Task `json:"tasks"`
	// Recheck is the receipt for the replayed commits, if they had to be judged again.
	Recheck *referee.Receipt `json:"recheck"`
	// Branch is the one that was current.
	Branch string `json:"-"`
}

// Accept lands tasks, dependencies first. If it returns an error of the
// refused class beside a result, the result says what happened to each.
func (l *Lander) Accept(ctx context.Context, opts Options) (Result, error) {
	result := Result{Tasks: []task.Task{}}
	err := l.maintenance.deciding(ctx, func() error {
		b, err := l.choose(ctx, opts, &result)
		if err != nil || len(b.tasks) == 0 {
			return err
		}
		ref, err := l.currentBranch(ctx)
		if err != nil {
			return err
		}
		result.Branch = strings.TrimPrefix(ref, "refs/heads/")
		if opts.PullRequest {
			return l.propose(ctx, b, &result)
		}
		return l.land(ctx, ref, b, &result)
	})
	return result, err
}

// Checkout returns the path of a prepared checkout of a completed task, for a
// person to try. It goes when the task is decided, unless they have changed it.
func (l *Lander) Checkout(ctx context.Context, t task.Task) (string, error) {
	if t.Status != task.Completed {
		return "", task.WrongStatus(t, "checked out", task.Completed)
	}
	if err := fetch(ctx, l.repo, l.workspaces, t); err != nil {
		return "", err
	}
	return l.lab.OpenForReview(ctx, reviewName(t), t.Commit)
}

func (r *Result) leaveOut(t task.Task, reason string) {
	t.Reason = "left out: " + reason
	r.Tasks = append(r.Tasks, t)
}

// currentBranch returns the branch to land on, if git is in a state to take commits.
func (l *Lander) currentBranch(ctx context.Context) (string, error) {
	if operation := l.repo.InProgress(); operation != "" {
		return "", fault.Refused("busy", "a %s is in progress: finish or abort it, then accept again", operation)
	}
	ref, err := l.repo.Branch(ctx)
	if err == nil && ref == "" {
		return "", fault.Input("detached", "HEAD is detached, so there is no branch to land on: "+
			"go to a checkout that is on one, or `git switch` to one, then accept again")
	}
	if strings.HasPrefix(ref, task.BranchPrefix) || strings.HasPrefix(ref, task.SpareBranchPrefix) {
		return "", fault.Input("branch",
			"you are on a task's own branch: `git switch` to the one that it should land on, then accept again")
	}
	return ref, errors.Join(err, l.repo.CheckIdentity(ctx))
}

func (l *Lander) land(ctx context.Context, ref string, b batch, result *Result) error {
	head, err := l.repo.Head(ctx)
	if err != nil {
		return err
	}
	p, err := l.plan(ctx, head, b)
	if err != nil {
		return err
	}
	if err := l.refuseOverlap(ctx, head, p.stack.Tip()); err != nil {
		return err
	}
	if err := l.recheck(ctx, p, result); err != nil {
		return err
	}
	if err := l.unchanged(ctx, b.tasks); err != nil {
		return err
	}
	accepted, err := l.advance(ctx, journal{Ref: ref, From: head, To: p.stack.Tip(), Landings: p.landings()})
	if err != nil {
		return err
	}
	result.Tasks = append(accepted, result.Tasks...)
	return l.sendBack(ctx, p, result)
}
