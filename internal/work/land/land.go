// Package land delivers verified commits, to the user's branch or as pull
// requests, and clears away what decided tasks leave behind.
package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// A Service carries out a person's decisions in one repository.
type Service struct {
	Repo       *git.Repo
	Store      *task.Store
	Workspaces *workspace.Manager
	// Referee and Trust are needed only to accept and to lend.
	Referee *referee.Referee
	Trust   trust.Store
	// Warn is told what could not be put right.
	Warn func(string)

	// seen, unless nil, holds the only commits that may be decided on.
	seen []string
}

// Options say what to accept.
type Options struct {
	// IDs name the tasks, or projects. With All it is every task that waits, less the code changes that were not tested.
	IDs []string
	All bool
	// PullRequest opens pull requests instead of moving the current branch.
	PullRequest bool
}

// A Result is what became of the tasks that were considered.
type Result struct {
	// Tasks are accepted, sent back, or still completed with the reason that they were left out.
	Tasks []task.Task `json:"tasks"`
	// Recheck is the receipt for the replayed commits, if they had to be judged again.
	Recheck *referee.Receipt `json:"recheck"`
	// Branch is the one that was current.
	Branch string `json:"-"`

	all bool
}

// deciding runs do while no other decision is carried out on these tasks, and tidies up after it.
func (s *Service) deciding(ctx context.Context, do func() error) error {
	lock, err := s.Workspaces.Lock(ctx, "landing")
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := s.resume(ctx); err != nil {
		return err
	}
	defer s.TidyRemote(ctx)
	defer s.Tidy(ctx)
	return s.Store.Alone(ctx, do)
}

// Reject turns tasks down and deletes their branches.
func (s *Service) Reject(ctx context.Context, why string, ids []string) (tasks []task.Task, err error) {
	err = s.deciding(ctx, func() error {
		if ids, err = s.Store.Expand(ctx, ids, task.Completed); err != nil {
			return err
		}
		if err := s.checkSeen(ctx, ids...); err != nil {
			return err
		}
		tasks, err = s.Store.Reject(ctx, strings.TrimSpace(why), ids...)
		return err
	})
	return tasks, err
}

// Revise sends a task back to its agent with a note, and deletes its branch. Its commit is kept as the draft.
func (s *Service) Revise(ctx context.Context, id, note string) (t task.Task, err error) {
	err = s.deciding(ctx, func() error {
		if err := s.checkSeen(ctx, id); err != nil {
			return err
		}
		t, err = s.Store.Revise(ctx, id, note)
		return err
	})
	return t, err
}

// Cancel calls tasks off and deletes their branches.
func (s *Service) Cancel(ctx context.Context, ids []string) (tasks []task.Task, err error) {
	err = s.deciding(ctx, func() error {
		tasks, err = s.Store.Cancel(ctx, ids...)
		return err
	})
	return tasks, err
}

// Accept lands tasks, dependencies first. If it returns an error of the
// refused class beside a result, the result says what happened to each.
func (s *Service) Accept(ctx context.Context, opts Options) (result Result, err error) {
	result.Tasks, result.all = []task.Task{}, opts.All
	err = s.deciding(ctx, func() error {
		batch, waiting, err := s.choose(ctx, opts, &result)
		if err != nil || len(batch) == 0 {
			return err
		}
		ref, err := s.currentBranch(ctx)
		if err != nil {
			return err
		}
		result.Branch = strings.TrimPrefix(ref, "refs/heads/")
		if opts.PullRequest {
			return s.propose(ctx, batch, waiting, &result)
		}
		return s.land(ctx, ref, batch, waiting, &result)
	})
	return result, err
}

// choose returns the tasks to land, in order, and all that wait.
func (s *Service) choose(ctx context.Context, opts Options, result *Result) (batch, waiting []task.Task, err error) {
	if waiting, err = s.Store.Verified(ctx); err != nil {
		return nil, nil, err
	}
	ids, err := s.Store.Expand(ctx, opts.IDs, task.Completed)
	if err != nil {
		return nil, nil, err
	}
	var named []string
	for _, id := range ids {
		t, err := s.Store.Get(ctx, id)
		if err != nil {
			return nil, nil, err
		}
		if t.Status != task.Completed {
			return nil, nil, task.WrongStatus(t, "accepted", task.Completed)
		}
		named = append(named, t.ID)
	}
	if err := s.checkSeen(ctx, named...); err != nil {
		return nil, nil, err
	}
	wanted := task.InOrder(waiting, func(t task.Task) bool { return opts.All && t.Status == task.Completed || slices.Contains(named, t.ID) })
	elsewhere, err := task.Gather(ctx, s.Repo, s.Workspaces, "HEAD", wanted)
	if err != nil {
		return nil, nil, err
	}
	for _, t := range wanted {
		obstacle, err := s.unmetDependency(ctx, t, batch)
		// Whatever builds on a commit that cannot be had is out of reach with it.
		far := slices.IndexFunc(elsewhere, func(other task.Task) bool { return other.ID == t.ID || slices.Contains(t.DependsOn, other.ID) })
		switch {
		case err != nil:
			return nil, nil, err
		case far >= 0 && !opts.All:
			return nil, nil, outOfReach(elsewhere[far])
		case far >= 0:
			if elsewhere = append(elsewhere, t); t.Status == task.Completed {
				result.leaveOut(t, outOfReach(elsewhere[far]).Error())
			}
		case t.Status == task.Accepted:
			batch = append(batch, t)
		case s.unseen(t):
			return nil, nil, fault.Refused("stale", "nothing landed, because task %s would land too, and its commit %s is not among those that you saw. Review it first", t.ID, git.Short(t.Commit))
		case obstacle != "" && !opts.All:
			return nil, nil, fault.Refused("dependency", "task %s cannot land: %s", t.ID, obstacle)
		case obstacle != "":
			result.leaveOut(t, obstacle)
		case opts.All && t.Agent != task.Builtin && t.Receipt.Untested:
			result.leaveOut(t, fmt.Sprintf("it changes code and was not tested; read it, then run `dojo accept %s`", t.ID))
		case opts.All && t.Receipt.Doubt != "":
			result.leaveOut(t, fmt.Sprintf("%s; read it, then run `dojo accept %s`", t.Receipt.Doubt, t.ID))
		default:
			batch = append(batch, t)
		}
	}
	// An accepted task comes along only for the sake of one that is landing.
	return task.InOrder(batch, func(t task.Task) bool { return t.Status == task.Completed }), waiting, nil
}

// unmetDependency describes a dependency that has not landed and is not about to.
func (s *Service) unmetDependency(ctx context.Context, t task.Task, batch []task.Task) (string, error) {
	for _, id := range t.DependsOn {
		dependency, err := s.Store.Get(ctx, id)
		if err != nil {
			return "", err
		}
		if dependency.Status != task.Accepted && !contains(batch, id) {
			return fmt.Sprintf("it depends on %s, which is %s and is not landing", id, dependency.Status), nil
		}
	}
	return "", nil
}

func contains(tasks []task.Task, id string) bool {
	return slices.ContainsFunc(tasks, func(t task.Task) bool { return t.ID == id })
}

func (r *Result) leaveOut(t task.Task, reason string) {
	t.Reason = "left out: " + reason
	r.Tasks = append(r.Tasks, t)
}

// currentBranch returns the branch to land on, if git is in a state to take commits.
func (s *Service) currentBranch(ctx context.Context) (string, error) {
	if operation := s.Repo.InProgress(); operation != "" {
		return "", fault.Refused("busy", "a %s is in progress: finish or abort it, then accept again", operation)
	}
	ref, err := s.Repo.Branch(ctx)
	if err == nil && ref == "" {
		return "", fault.Input("detached", "HEAD is detached, so there is no branch to land on: go to a checkout that is on one, or `git switch` to one, then accept again")
	}
	if strings.HasPrefix(ref, task.BranchPrefix) || strings.HasPrefix(ref, task.SpareBranchPrefix) {
		return "", fault.Input("branch", "you are on a task's own branch: `git switch` to the one that it should land on, then accept again")
	}
	return ref, errors.Join(err, s.Repo.CheckIdentity(ctx))
}

func (s *Service) land(ctx context.Context, ref string, batch, waiting []task.Task, result *Result) error {
	head, err := s.Repo.Head(ctx)
	if err != nil {
		return err
	}
	p, err := s.replay(ctx, head, batch, waiting)
	if err != nil {
		return err
	}
	if err := s.refuseOverlap(ctx, head, p.tip); err != nil {
		return err
	}
	if err := s.recheck(ctx, p, result); err != nil {
		return err
	}
	if err := s.unchanged(ctx, batch); err != nil {
		return err
	}
	accepted, err := s.advance(ctx, journal{Ref: ref, From: head, To: p.tip, Landings: p.landings()})
	if err != nil {
		return err
	}
	result.Tasks = append(accepted, result.Tasks...)
	return s.sendBack(ctx, p, result)
}
