package land

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// A plan is a batch replayed onto a commit. Making one changes no ref, file or task.
type plan struct {
	base, tip string
	// steps are the tasks that add a commit, and present those whose change the base already has.
	steps, present []step
	// conflicts go back to the queue. deferred stay as they are.
	conflicts, deferred []task.Task
	// differs means that some step's tree is not the one that was judged.
	differs bool
}

type step struct {
	task.Task
	commit string
}

func (p *plan) landings() []task.Landing {
	var all []task.Landing
	for _, s := range p.present {
		all = append(all, task.Landing{Task: s.ID, Commit: s.commit, Reason: "its change was already on the branch"})
	}
	for _, s := range p.steps {
		all = append(all, task.Landing{Task: s.ID, Commit: s.commit})
	}
	return all
}

// replay takes only each task's own commit, never the history under it, which
// may belong to another branch.
func (s *Service) replay(ctx context.Context, base string, batch, waiting []task.Task) (*plan, error) {
	sign, err := s.Repo.Config(ctx, "commit.gpgsign", "--type=bool")
	if err != nil {
		return nil, err
	}
	p := &plan{base: base, tip: base}
	for _, t := range batch {
		if stuck := slices.Concat(p.conflicts, p.deferred); slices.ContainsFunc(t.DependsOn, func(id string) bool { return contains(stuck, id) }) {
			t.Reason = "a task that it depends on did not land"
			p.deferred = append(p.deferred, t)
			continue
		}
		if err := s.replayOne(ctx, p, t, sign == "true"); git.IsConflict(err) {
			p.setAside(t, err, batch, waiting)
		} else if err != nil {
			return nil, fmt.Errorf("replaying task %s: %w", t.ID, err)
		}
	}
	return p, nil
}

func (s *Service) replayOne(ctx context.Context, p *plan, t task.Task, sign bool) error {
	if t.Status == task.Accepted {
		if lacks, err := s.Repo.Lacks(ctx, t.Commit, p.tip); err != nil || !lacks {
			return err
		}
	} else if tip, err := s.Repo.Resolve(ctx, "refs/heads/"+t.Branch); err != nil {
		return err
	} else if tip != "" && tip != t.Commit {
		s.Warn(fmt.Sprintf("%s has commits that dojo did not verify. Only the verified one lands, and the branch stays", t.Branch))
	}
	// The user may have merged or picked the branch themselves.
	landed, err := t.LandedIn(ctx, s.Repo, p.base, "--not", t.Base)
	if err != nil {
		return err
	}
	commit := p.tip
	if landed == "" {
		if commit, err = s.Repo.Replay(ctx, t.Commit, p.tip, sign); err != nil {
			return err
		}
		landed = p.tip
	}
	if commit == p.tip {
		p.present = append(p.present, step{t, landed})
		return nil
	}
	changes, err := s.Repo.Diff(ctx, t.Commit, commit)
	p.tip, p.steps, p.differs = commit, append(p.steps, step{t, commit}), p.differs || len(changes) > 0
	return err
}

// setAside sends back a task that conflicts, unless all that it lacks may be
// an earlier change to its file that still waits for review.
func (p *plan) setAside(t task.Task, conflict error, batch, waiting []task.Task) {
	earlier := slices.IndexFunc(waiting, func(other task.Task) bool {
		return t.Path != "" && other.Path == t.Path && other.Status == task.Completed && other.CompletedAt.Before(t.CompletedAt.Time) && !contains(batch, other.ID)
	})
	if earlier >= 0 {
		t.Reason = fmt.Sprintf("it builds on %s, which you have to accept or reject first", waiting[earlier].ID)
		p.deferred = append(p.deferred, t)
		return
	}
	t.Reason = conflict.Error()
	p.conflicts = append(p.conflicts, t)
}

func (s *Service) sendBack(ctx context.Context, p *plan, result *Result) error {
	for _, t := range p.conflicts {
		sent, err := s.Store.SendBack(ctx, t.ID, t.Reason, "The branch has moved on, and "+t.Reason+".")
		if err != nil {
			return err
		}
		result.Tasks = append(result.Tasks, sent)
	}
	var ids []string
	for _, t := range p.deferred {
		result.leaveOut(t, t.Reason)
	}
	for _, t := range slices.Concat(p.conflicts, p.deferred) {
		ids = append(ids, t.ID)
	}
	if len(ids) > 0 {
		return fault.Refused("conflict", "could not land %s", strings.Join(ids, ", "))
	}
	return nil
}

// recheck runs the gates once on the whole batch, unless it is one commit that
// was judged just as it is, by the same commands. If they fail, nothing lands, and the first task
// with which they fail goes back to the queue.
func (s *Service) recheck(ctx context.Context, p *plan, result *Result) error {
	if len(p.steps) == 0 {
		return nil
	}
	then, err := s.Store.ClaimedUnder(ctx, p.steps[0].ID)
	if err != nil || len(p.steps) == 1 && !p.differs && fmt.Sprintf("%q", then.Verify) == fmt.Sprintf("%q", s.Referee.Config.Verify) {
		return err
	}
	// A task that was done in this clone had to be trusted here before it ran.
	for _, step := range p.steps {
		if err := s.Trust.Require("task "+step.ID, step.Spec.Trust()); err != nil && s.Workspaces.Remote != nil {
			return err
		}
	}
	receipt, err := s.judge(ctx, p.base, p.steps)
	if err != nil {
		return err
	}
	if result.Recheck = &receipt; receipt.Passed && receipt.Untested && result.all && slices.ContainsFunc(p.steps, reliedOnTests) {
		for _, step := range p.steps {
			result.leaveOut(step.Task, "its batch changes code and is not tested on the branch as it is now")
		}
		return fault.Refused("untested", "nothing landed: mend the verify commands, or accept the tasks by id")
	} else if receipt.Passed {
		return nil
	}
	// The first good tasks pass together, and the first bad ones do not.
	for good, bad := 0, len(p.steps); ; {
		if bad-good == 1 {
			return s.refuse(ctx, p, p.steps[bad-1].Task, receipt, result)
		}
		middle := (good + bad) / 2
		trial, err := s.judge(ctx, p.base, p.steps[:middle])
		switch {
		case err != nil:
			return err
		case trial.Passed:
			good = middle
		default:
			bad, receipt = middle, trial
		}
	}
}

// reliedOnTests reports whether a step is an agent's that --all takes only because the verify commands passed on it.
func reliedOnTests(s step) bool {
	return s.Agent != task.Builtin && !s.Spec.Scope.DocsOnly &&
		slices.ContainsFunc(s.Receipt.Gates, func(v referee.Verdict) bool { return v.Name == "commands" && v.Result == referee.Pass })
}

func (s *Service) judge(ctx context.Context, base string, steps []step) (referee.Receipt, error) {
	all := referee.Options{Replayed: true}
	for _, step := range steps {
		one := step.Spec.Options()
		all.Findings = append(all.Findings, one.Findings...)
		all.Calls = append(all.Calls, one.Calls...)
		all.Scopes = append(all.Scopes, one.Scopes...)
		all.Acceptance = append(all.Acceptance, one.Acceptance...)
		all.AllowTestChanges = all.AllowTestChanges || one.AllowTestChanges
	}
	return s.Referee.Judge(ctx, base, steps[len(steps)-1].commit, all)
}

func (s *Service) refuse(ctx context.Context, p *plan, culprit task.Task, receipt referee.Receipt, result *Result) error {
	if culprit.Status == task.Accepted {
		return fault.Refused("recheck", "nothing landed, because this branch lacks the dependency %s, which fails here. %s", culprit.ID, receipt.Objection())
	}
	sent, err := s.Store.SendBack(ctx, culprit.ID, "it fails on the branch as it is now. "+receipt.Objection(),
		"The branch has moved on, and with this change on top of it the referee says:\n\n"+receipt.Feedback())
	if err != nil {
		return err
	}
	result.Tasks = append(result.Tasks, sent)
	for _, step := range p.steps {
		if step.ID != culprit.ID {
			result.leaveOut(step.Task, "its batch did not pass, but it may land without "+culprit.ID)
		}
	}
	return fault.Refused("recheck", "nothing landed, because task %s fails the gates once it is replayed", culprit.ID)
}
