package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// Follow looks at every open pull request, and returns the tasks that it has accepted, rejected or sent back.
// One that cannot be followed now is a warning, and holds up no other.
func (s *Service) Follow(ctx context.Context) (changed []task.Task, _ error) {
	tasks, err := s.store.Followed(ctx)
	if err != nil {
		return nil, err
	}
	round := *s
	round.forges = map[string]*forge.Forge{}
	var warned []string
	for _, t := range tasks {
		// Feedback is for the task that the pull request was opened for, and waits while that is being revised.
		takesFeedback := t.Status == task.Proposed && !t.Proposal.Passenger
		after, err := round.follow(ctx, t, takesFeedback)
		if after != nil {
			changed = append(changed, *after)
		}
		if ctx.Err() != nil {
			return changed, context.Cause(ctx)
		}
		if err != nil && !slices.Contains(warned, err.Error()) {
			warned = append(warned, err.Error())
			s.warn(s.masker().Mask(fmt.Sprintf("cannot follow the pull request of task %s: %v", t.ID, err)))
		}
	}
	return changed, nil
}

// requireOpen refuses a revision whose pull request has ended. It then accepts or rejects the task, and returns it.
func (s *Service) requireOpen(ctx context.Context, t task.Task) ([]task.Task, error) {
	if !t.HasOpenProposal() {
		return nil, nil
	}
	return refuseIfEnded(s.follow(ctx, t, false))
}

// refuseIfEnded turns the result of following a revision's pull request into that of [Service.requireOpen].
func refuseIfEnded(ended *task.Task, err error) ([]task.Task, error) {
	if ended == nil {
		return nil, err
	}
	return []task.Task{*ended}, fault.Refused("stale",
		"the revision of task %s comes too late, because its pull request has ended", ended.ID)
}

// follow brings a task up to date with its pull request, and returns it if that has changed it.
// Without withFeedback it looks only for a merge or a close.
func (s *Service) follow(ctx context.Context, t task.Task, withFeedback bool) (*task.Task, error) {
	if t.Proposal.Number == 0 {
		return s.followInGit(ctx, t, withFeedback)
	}
	f, err := s.forgeOf(ctx, t.Proposal.Remote)
	if f == nil {
		return nil, cmp.Or(err, fault.Outside("forge", "the remote %s does not lead to its forge", t.Proposal.Remote))
	}
	pull, err := f.Pull(ctx, t.Proposal.Number)
	if err != nil {
		return nil, err
	}
	return s.followPull(ctx, f, t, pull, withFeedback)
}

// followPull is [Service.follow] for a pull request that has just been read.
func (s *Service) followPull(ctx context.Context, f *forge.Forge, t task.Task, pull forge.Pull, withFeedback bool) (*task.Task, error) {
	if pull.URL != t.PullRequest && pull.Head.Branch != t.Proposal.Branch {
		return nil, fault.Outside("forge",
			"it is %s, and the remote %s now leads to another repository", t.PullRequest, t.Proposal.Remote)
	}
	t.Proposal.Target = pull.Base.Branch
	switch {
	case pull.Merged:
		return s.store.Merge(ctx, t, cmp.Or(pull.MergeCommit, pull.Head.Commit), "merged in "+pull.URL)
	case pull.State == "closed":
		return s.followClosed(ctx, f, t, pull)
	case withFeedback:
		return s.followOpen(ctx, f, t, pull)
	}
	return nil, nil
}

// followInGit does without a forge, and so sees a merge or a conflict, but no review and no close.
func (s *Service) followInGit(ctx context.Context, t task.Task, withFeedback bool) (*task.Task, error) {
	repo, p := s.repo.Unattended(), t.Proposal
	target, err := fetchTarget(ctx, repo, *p)
	if err != nil || target == p.Base {
		return nil, err
	}
	merge, err := mergedIn(ctx, repo, t, target)
	if err != nil {
		return nil, err
	}
	if merge != "" {
		return s.store.Merge(ctx, t, merge, "merged into "+p.Remote+"/"+p.Target)
	}
	if !withFeedback {
		return nil, nil
	}
	tip, err := repo.FetchBranch(ctx, p.PushRemote, p.Branch, true)
	if tip == "" {
		return nil, err
	}
	b := branches{target, tip}
	conflict, err := s.conflict(ctx, t, b)
	if conflict == nil {
		return nil, err
	}
	return s.rework(ctx, t, b, reworkFor([]feedback{*conflict}, s.masker().Mask))
}

// followClosed rejects a task with the last word of a maintainer, unless one has merged the change by hand.
func (s *Service) followClosed(ctx context.Context, f *forge.Forge, t task.Task, pull forge.Pull) (*task.Task, error) {
	repo := s.repo.Unattended()
	target, err := repo.FetchBranch(ctx, t.Proposal.Remote, t.Proposal.Target, false)
	if err != nil {
		return nil, err
	}
	if target != "" {
		merge, err := mergedIn(ctx, repo, t, target)
		if err != nil {
			return nil, err
		}
		if merge != "" {
			return s.store.Merge(ctx, t, merge, pull.URL+" was closed, and "+t.Proposal.Target+" has its change")
		}
	}
	why, err := closingReason(ctx, f, t, pull.Number)
	if err != nil {
		return nil, err
	}
	why = display.Cut(s.masker().Mask(display.Drop(why)), 2000)
	return s.store.CloseProposal(ctx, t, strings.TrimSuffix(pull.URL+" was closed: "+why, ": "), why)
}

// followOpen sends a task back if its pull request has a new review, a failed check or a conflict.
func (s *Service) followOpen(ctx context.Context, f *forge.Forge, t task.Task, pull forge.Pull) (*task.Task, error) {
	reader := &feedbackReader{forge: f, task: t, pull: pull, mask: s.masker().Mask}
	// What can be read counts, even if something else cannot.
	trouble := errors.Join(reader.reviews(ctx), reader.comments(ctx), reader.checks(ctx))
	if len(reader.ignored) > 0 {
		trouble = errors.Join(trouble, s.store.Ignore(ctx, t, reader.ignored))
	}
	news := reader.news
	mayConflict := pull.Mergeable != nil && !*pull.Mergeable
	if len(news) == 0 && !mayConflict {
		return nil, trouble
	}

	b, err := fetchBranches(ctx, s.repo.Unattended(), *t.Proposal)
	// A forge learns of a push a moment after git, and its checks are then those of the old commit.
	if err != nil || b.tip != pull.Head.Commit {
		return nil, errors.Join(trouble, err)
	}
	conflict, err := s.conflict(ctx, t, b)
	if conflict != nil {
		news = append(news, *conflict)
	}
	if err != nil || len(news) == 0 {
		return nil, errors.Join(trouble, err)
	}
	sent, err := s.rework(ctx, t, b, reworkFor(news, reader.mask))
	return sent, errors.Join(trouble, err)
}

// conflict returns the feedback on a merge conflict, or nil if a pull request's branch can be merged.
func (s *Service) conflict(ctx context.Context, t task.Task, b branches) (*feedback, error) {
	_, err := mergeOf(ctx, s.repo, b.target, b.tip)
	if !git.IsConflict(err) {
		return nil, err
	}
	gist := fmt.Sprintf("%s has moved on, and %v", t.Proposal.Target, err)
	return &feedback{gist: gist, text: "The branch " + gist + ".", isConflict: true}, nil
}

// rework returns a task to the queue, to be revised from its branches as they stand.
func (s *Service) rework(ctx context.Context, t task.Task, b branches, r task.Rework) (_ *task.Task, err error) {
	if r.TouchedByPeople, err = touchedByPeople(ctx, s.repo, t, t.Proposal.Pushed, b); err != nil {
		return nil, err
	}
	if len(r.TouchedByPeople) > 0 {
		files := strings.Join(r.TouchedByPeople, ", ")
		r.Evidence = "People have pushed their own edits to " + files + ". They are part of the change now.\n\n" + r.Evidence
	}
	mask := s.masker().Mask
	r.Reason, r.Evidence = mask(r.Reason), mask(r.Evidence)
	r.Base, r.Tip = b.target, b.tip
	return s.store.Rework(ctx, t, r)
}
