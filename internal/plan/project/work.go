package project

import "github.com/dojo/dojo/internal/work/task"

// Work is how the task of a commissioned track stands.
type Work struct {
	Status task.Status `json:"status"`
	Reason string      `json:"reason"`
	// Waiting means that a dependency is not met, and Trusted that all the commands which it needs are trusted.
	Waiting bool `json:"-"`
	Trusted bool `json:"-"`
}

// status is the nearest of the four that a project's files have.
func (w Work) status() Status {
	switch {
	case w.Status == task.Pending:
		return Pending
	case w.Status.Leased():
		return InProgress
	case w.Status.Verified():
		return Completed
	}
	return Blocked
}

// Landed reports whether the track's work is on the user's branch. One with an open pull request has not landed.
func (t Track) Landed() bool { return t.Work != nil && t.Work.Status == task.Accepted }

// Standing says in a word or two where a track stands. It tells apart what its Status cannot.
func (t Track) Standing() string {
	switch {
	case t.Work == nil || t.Status == InProgress:
		return string(t.Status)
	case t.Work.Status == task.Completed:
		return "awaiting review"
	case t.Work.Status == task.Proposed:
		return "pull request open"
	case t.Work.Status == task.Accepted:
		return "landed"
	}
	return string(t.Work.Status)
}

// Corrected reports whether the track has a correction that `dojo commission` would give to its task.
func (t Track) Corrected() bool {
	if t.Was == nil || t.Work == nil {
		return t.Was != nil
	}
	// New words are no reason to do verified work again.
	return !t.Landed() && (!t.Work.Status.Verified() || !t.Was.SameProof(t.Terms()))
}
