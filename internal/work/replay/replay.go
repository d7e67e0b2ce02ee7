// Package replay puts verified commits on top of a newer base, and has them judged there.
// A project's tracks are combined this way, and accepted tasks are landed this way.
// Replaying changes no ref, file or task: that is left to the caller.
package replay

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/task"
)

// A Status says whether a commit could be put on a stack.
type Status int

const (
	// Applied means that the commit is now the stack's tip.
	Applied Status = iota + 1
	// Present means that the stack had the change already.
	Present
	// Conflicted means that the change does not apply.
	Conflicted
)

// A Result is a status and, if that is [Conflicted], git's account of the conflict.
type Result struct {
	Status   Status
	Conflict string
}

// A Step is a task, and the commit that has its change on a stack.
type Step struct {
	Task   task.Task
	Commit string
}

// A Stack is the commits of some tasks, one on top of another.
type Stack struct {
	Base  string
	Steps []Step

	repo *git.Repo
}

// Onto returns an empty stack on the commit base.
func Onto(repo *git.Repo, base string) *Stack { return &Stack{Base: base, repo: repo} }

// Tip returns the topmost commit.
func (s *Stack) Tip() string {
	if len(s.Steps) == 0 {
		return s.Base
	}
	return s.Steps[len(s.Steps)-1].Commit
}

// Add puts a commit of a task on the stack. It takes only that commit's own
// change, never the history under it, which may belong to another branch.
func (s *Stack) Add(ctx context.Context, t task.Task, commit string) (Result, error) {
	replayed, err := s.repo.Replay(ctx, commit, s.Tip())
	switch {
	case git.IsConflict(err):
		return Result{Status: Conflicted, Conflict: err.Error()}, nil
	case err != nil:
		return Result{}, err
	case replayed == s.Tip():
		return Result{Status: Present}, nil
	}
	s.Steps = append(s.Steps, Step{Task: t, Commit: replayed})
	return Result{Status: Applied}, nil
}

// AddVerified is like [Stack.Add], for a task's verified commit. A delivered task is
// [Present] if the stack has what it landed as.
func (s *Stack) AddVerified(ctx context.Context, t task.Task) (Result, error) {
	landed, err := s.HasDelivered(ctx, t)
	if err != nil {
		return Result{}, err
	}
	if landed {
		return Result{Status: Present}, nil
	}
	return s.Add(ctx, t, t.Commit)
}

// HasDelivered reports whether a task is delivered, and the stack has the change that went out.
func (s *Stack) HasDelivered(ctx context.Context, t task.Task) (bool, error) {
	if !t.Status.Delivered() {
		return false, nil
	}
	if HasMerge(ctx, s.repo, t, s.Tip()) {
		return true, nil
	}
	adds, err := s.repo.Adds(ctx, t.Commit, s.Tip())
	if !git.IsConflict(err) {
		return err == nil && !adds, err
	}
	// A change that has landed and no longer applies has been built on since. One that is only proposed may never have got here.
	if t.Status == task.Accepted {
		return true, nil
	}
	landed, err := LandedIn(ctx, s.repo, t, s.Tip())
	return landed != "", err
}

// Absorbs reports whether some work on a pull request has a proposed dependency in it, and not beneath it.
// That is so once a person has brought the pull request up to date, since their commit mixes the two.
func Absorbs(ctx context.Context, repo *git.Repo, work string, dependency task.Task) (bool, error) {
	parent, err := repo.Line(ctx, "rev-parse", work+"^")
	if err != nil {
		return false, err
	}
	beneath, err := Onto(repo, parent).HasDelivered(ctx, dependency)
	return err == nil && !beneath, err
}

// Amend puts another commit in the place of the topmost.
func (s *Stack) Amend(commit string) { s.Steps[len(s.Steps)-1].Commit = commit }

// Under returns the commit beneath the topmost.
func (s *Stack) Under() string { return s.First(max(0, len(s.Steps)-1)).Tip() }

// First returns the stack of the first n steps.
func (s *Stack) First(n int) *Stack {
	first := *s
	first.Steps = slices.Clip(s.Steps[:n])
	return &first
}

// Judge has the referee see whether the steps, which have each passed on another
// base, still hold together on this one. Some more acceptance commands have to pass too.
func (s *Stack) Judge(ctx context.Context, judge *referee.Referee, acceptance ...string) (referee.Receipt, error) {
	all := referee.Options{Replayed: true}
	for _, step := range s.Steps {
		one := step.Task.Spec.Options()
		all.Findings = append(all.Findings, one.Findings...)
		all.Failing = append(all.Failing, one.Failing...)
		all.Calls = append(all.Calls, one.Calls...)
		all.Scopes = append(all.Scopes, one.Scopes...)
		all.Acceptance = append(all.Acceptance, one.Acceptance...)
		all.AllowTestChanges = all.AllowTestChanges || one.AllowTestChanges
		if step.Task.Receipt != nil {
			all.Waived = append(all.Waived, step.Task.Receipt.SetAside()...)
		}
	}
	all.Acceptance = append(all.Acceptance, acceptance...)
	return judge.Judge(ctx, s.Base, s.Tip(), all)
}

// RequireTrust returns an error unless the acceptance command of a verified task may run again
// here. Where no other clone shares the tasks, it had to be trusted here before it first ran.
func RequireTrust(trusted trust.Store, clone *workspace.Manager, t task.Task) error {
	if !clone.Shared() {
		return nil
	}
	return trusted.Require("task "+t.ID, t.Spec.Trust())
}
