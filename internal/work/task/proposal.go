package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Proposal is what dojo remembers of a task's pull request.
type Proposal struct {
	// Branch lies on PushRemote, and asks to be merged into Target on Remote.
	Remote     string `json:"remote"`
	Target     string `json:"target"`
	PushRemote string `json:"push_remote"`
	Branch     string `json:"branch"`
	// Number is 0 on a forge that dojo does not know.
	Number int `json:"number"`
	// Open is false until the pull request is recorded, and again once it has ended or been given up.
	Open bool `json:"open"`
	// Passenger means that the task went along with one that depends on it, which gets the feedback.
	Passenger bool `json:"passenger"`

	// Pushed is the commit that dojo last put on the branch. Pushing is recorded before a push, which a crash may leave unconfirmed.
	Pushed  string `json:"pushed"`
	Pushing string `json:"pushing"`
	// Shared means that the branch has a person's commit, and so is never rewritten.
	Shared bool `json:"shared"`
	// Base and Tip are the target and the branch as they were last seen. A revision starts from them.
	// Under is the commit beneath the task's own: the target, or the last of its passengers.
	Base  string `json:"base"`
	Tip   string `json:"tip"`
	Under string `json:"under"`
	// Onto is the target as it was when dojo last pushed.
	Onto string `json:"onto"`
	// Heard holds the keys of the feedback that has been dealt with.
	Heard []string `json:"heard"`
	// Merge is the commit by which the target got the change.
	Merge string `json:"merge"`
}

// HasOpenProposal reports whether the task has a pull request that is open, as far as dojo knows.
// If it is not proposed, then it is being revised.
func (t Task) HasOpenProposal() bool { return t.Proposal != nil && t.Proposal.Open }

// mergedOnRemote reports whether the task was accepted by way of a pull request.
func (t Task) mergedOnRemote() bool {
	if t.Proposal != nil {
		return t.Status == Accepted && t.Proposal.Merge != ""
	}
	return t.Status == Accepted && t.PullRequest != ""
}

// abandonProposal gives up the pull request of a proposed task. To turn down only a revision leaves it in place for a retry.
func (t *Task) abandonProposal() {
	if t.Status == Proposed {
		t.Proposal.Open = false
	}
}

// requireOwnProposal refuses to reopen a passenger, whose revision would push the other task out of their pull request.
func (t Task) requireOwnProposal() error {
	if t.HasOpenProposal() && t.Proposal.Passenger {
		return fault.Input("status", "task %s is in the pull request of a task that depends on it: send that one back instead", t.ID)
	}
	return nil
}

// SaveProposal records how the pull request of a completed task stands, and what is about to be pushed to it.
func (s *Store) SaveProposal(ctx context.Context, id string, p Proposal) error {
	_, err := s.decide(ctx, []string{id}, "proposed", []Status{Completed}, func(_ tx, t *Task) { t.Proposal = &p })
	return err
}

// Propose records that completed tasks are in a pull request. All but the last are its passengers.
func (s *Store) Propose(ctx context.Context, landings []Landing, url string, p Proposal, touchedByPeople []string) ([]Task, error) {
	ids := taskIDs(landings)
	return s.decide(ctx, ids, "proposed", []Status{Completed}, func(x tx, t *Task) {
		at := slices.Index(ids, t.ID)
		own := p
		own.Open, own.Passenger = true, at < len(ids)-1
		t.Status, t.Reason = Proposed, landings[at].Reason
		t.Branch, t.Commit, t.Receipt = "", landings[at].Commit, cmp.Or(landings[at].Receipt, t.Receipt)
		t.PullRequest, t.Proposal = url, &own
		if !own.Passenger {
			x.setTouched(t, touchedByPeople)
		}
	})
}

// Followed returns the open tasks whose pull requests are open, oldest first.
func (s *Store) Followed(ctx context.Context) ([]Task, error) {
	return read(ctx, s, func(x tx) ([]Task, error) {
		tasks := slices.DeleteFunc(x.load("followed", x.repo), func(t Task) bool { return !t.HasOpenProposal() })
		slices.SortFunc(tasks, bySeq)
		return tasks, nil
	})
}

// follow changes a task on the news of its pull request, and returns it.
// It returns nil if another process has acted first, so that news counts once.
func (s *Store) follow(ctx context.Context, seen Task, change func(tx, *Task)) (changed *Task, err error) {
	err = s.write(ctx, func(x tx) error {
		changed = nil
		t := x.get(seen.ID)
		if t.Status == seen.Status && t.round == seen.round && t.HasOpenProposal() && t.Proposal.Pushed == seen.Proposal.Pushed {
			change(x, &t)
			changed = new(x.save(t))
		}
		return nil
	})
	return changed, err
}

// Merge accepts a task whose pull request was merged by a commit. Whoever is revising it loses the lease.
func (s *Store) Merge(ctx context.Context, seen Task, commit, reason string) (*Task, error) {
	return s.follow(ctx, seen, func(x tx, t *Task) {
		x.endProposal(t, Accepted, reason)
		t.Proposal.Merge = commit
	})
}

// CloseProposal rejects a task whose pull request was closed. why is the maintainer's word, which later agents hear.
func (s *Store) CloseProposal(ctx context.Context, seen Task, reason, why string) (*Task, error) {
	return s.follow(ctx, seen, func(x tx, t *Task) {
		x.note(t, Rejection, why)
		x.endProposal(t, Rejected, reason)
	})
}

func (x tx) endProposal(t *Task, status Status, reason string) {
	if t.Status != Proposed {
		x.endRuns(t.ID, Verdict{Outcome: Interrupted, Detail: reason})
		if t.Draft != "" {
			reason += fmt.Sprintf("; a revision that was not pushed is left at commit %.10s", t.Draft)
		}
		// The receipt is of that revision, and says nothing of what was in the pull request.
		t.Commit, t.Receipt, t.CompletedAt = t.Proposal.Pushed, nil, Stamp{x.now}
	}
	t.Status, t.Reason, t.Branch = status, reason, ""
	t.Proposal.Open = false
}

// Ignore remembers that some feedback on a task's pull request calls for nothing.
func (s *Store) Ignore(ctx context.Context, seen Task, keys []string) error {
	_, err := s.follow(ctx, seen, func(_ tx, t *Task) { t.Proposal.Heard = append(t.Proposal.Heard, keys...) })
	return err
}

// A Rework is why a pull request needs a new commit, and how it stands.
type Rework struct {
	Setback
	// Heard holds the keys of the feedback in the setback.
	Heard []string
	// Base and Tip are as in a [Proposal], and TouchedByPeople as in a [Spec].
	Base, Tip       string
	TouchedByPeople []string
	// OnlyConflict means that nobody has asked for another change, so the built-in fixer may do it again.
	OnlyConflict bool
}

// Rework returns a task with an open pull request to the queue, with new retries and a new budget.
func (s *Store) Rework(ctx context.Context, seen Task, r Rework) (*Task, error) {
	return s.follow(ctx, seen, func(x tx, t *Task) {
		x.note(t, Feedback, r.Evidence)
		t.reopen(r.Reason)
		t.Draft, t.Account.Passed = "", nil // the work starts from the branch, which may have more than the task's commit
		t.Fixable = t.Fixable && r.OnlyConflict && len(r.TouchedByPeople) == 0
		t.Proposal.Base, t.Proposal.Tip = r.Base, r.Tip
		t.Proposal.Heard = append(t.Proposal.Heard, r.Heard...)
		x.setTouched(t, r.TouchedByPeople)
	})
}

func (x tx) setTouched(t *Task, byPeople []string) {
	t.Spec.TouchedByPeople = byPeople
	x.Exec("set_spec", t.ID, db.JSON(&t.Spec))
}

func taskIDs(landings []Landing) []string {
	ids := make([]string, len(landings))
	for i, l := range landings {
		ids[i] = l.Task
	}
	return ids
}
