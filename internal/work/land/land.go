// Package land carries out a person's decisions on tasks. A [Review] shows changes and
// turns them down, a [Lander] delivers them to the user's branch or as pull requests,
// and [Maintenance] clears away what decided tasks and dead processes leave behind.
package land

import (
	"cmp"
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
	"github.com/dojo/dojo/internal/work/githook"
	"github.com/dojo/dojo/internal/work/pull"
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
	Pulls       *pull.Service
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
	pulls       *pull.Service
	warn        func(string)
}

// NewLander returns a lander.
func NewLander(deps Deps) *Lander {
	return &Lander{
		repo: deps.Repo, workspaces: deps.Workspaces, trust: deps.Trust, config: deps.Config,
		store: deps.Store, referee: deps.Referee, lab: deps.Lab, maintenance: deps.Maintenance, pulls: deps.Pulls, warn: deps.Warn,
	}
}

// Options say what to accept.
type Options struct {
	// IDs name the tasks, or projects.
	IDs []string
	// All takes only the tasks that are proven and have no concern. With no IDs, it looks at all that wait.
	All bool
	// Unproven has All take the unproven tasks that have no concern too.
	Unproven bool
	// Waive holds the ids of objections to the one failed task that IDs name, which is to land in spite of them.
	Waive []string
	// Exam commits with each change the exam that it passed.
	Exam bool
	// PullRequest opens pull requests instead of moving the current branch. A revision goes to its own in any case.
	PullRequest bool
	// NoVerify passes over the user's pre-commit, commit-msg and pre-push hooks.
	NoVerify bool
	// Seen holds the only commits that may land. For tasks that are named, it defaults to those that wait when Accept is called.
	Seen Seen
	// Branch is the only branch that they may land on, without refs/heads/.
	// If it is empty, that is the branch that is current when Accept is called.
	Branch string
}

// A Result is what became of the tasks that were considered.
type Result struct {
	// Tasks are accepted, proposed, sent back, or still completed with the reason that they were left out.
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
	opts, err := l.pin(ctx, opts)
	if err != nil {
		return result, err
	}
	err = l.maintenance.withLandingLock(ctx, func() error { return l.accept(ctx, opts, &result) })
	return result, err
}

// pin fills in the branch and the commits that the options leave open. While an accept
// waits for its turn, the person may switch branches, and a task may be sent back and done again.
func (l *Lander) pin(ctx context.Context, opts Options) (_ Options, err error) {
	if opts.Branch == "" {
		ref, err := l.repo.Branch(ctx)
		if err != nil {
			return opts, err
		}
		opts.Branch = strings.TrimPrefix(ref, "refs/heads/")
	}
	if opts.Seen.commits == nil && !opts.All && len(opts.Waive) == 0 {
		opts.Seen, err = seenNow(ctx, l.store)
	}
	return opts, err
}

// accept does the work of [Lander.Accept]. The caller holds the landing lock.
func (l *Lander) accept(ctx context.Context, opts Options, result *Result) error {
	if err := l.waive(ctx, opts, result); err != nil {
		return err
	}
	b, err := l.choose(ctx, opts, result)
	if err != nil || len(b.tasks) == 0 {
		return err
	}
	if opts.Exam {
		if b.examined, err = l.withExams(ctx, b, opts); err != nil {
			return err
		}
	}

	// A revision that is refused holds up no other task.
	rest, revisions := withoutRevisions(b, result)
	err = l.proposeAll(ctx, b, revisions, result)
	if len(rest.tasks) == 0 || isFailure(err) {
		return err
	}
	return errors.Join(l.deliver(ctx, rest, opts, result), err)
}

// isFailure reports whether err is more than the refusal of a task.
func isFailure(err error) bool { return err != nil && !fault.HasClass(err, fault.ClassRefused) }

// deliver takes a batch to the current branch, or to new pull requests for it.
func (l *Lander) deliver(ctx context.Context, b batch, opts Options, result *Result) error {
	ref, err := l.currentBranch(ctx)
	if err != nil {
		return err
	}
	result.Branch = strings.TrimPrefix(ref, "refs/heads/")
	if result.Branch != opts.Branch {
		return fault.Refused("moved", "nothing landed, because you accepted this for %s and are now on %s: "+
			"switch back, or accept it again here", cmp.Or(opts.Branch, "a detached HEAD"), result.Branch)
	}
	if opts.PullRequest {
		return l.proposeAll(ctx, b, leaves(b.tasks), result)
	}
	return l.land(ctx, ref, b, result)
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

// land puts a batch on the branch ref: it replays, runs the hooks and the gates, and then moves the branch.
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
	if err := l.withHooks(ctx, p, func(hooks *githook.Runner) error { return l.finish(ctx, p, hooks) }); err != nil {
		return err
	}
	if err := l.recheck(ctx, p, result); err != nil {
		return err
	}
	var accepted []task.Task
	err = l.unlessTurnedDown(ctx, b.tasks, func() (err error) {
		accepted, err = l.advance(ctx, journal{Ref: ref, From: head, To: p.stack.Tip(), Landings: p.landings()})
		return err
	})
	if err != nil {
		return err
	}
	result.Tasks = append(accepted, result.Tasks...)
	return l.sendBack(ctx, p, result)
}
