// Package task stores the work: tasks and their states, the throttle, leases,
// attempts, actors and conversations. Every process in a clone shares it, and
// each rule here is enforced inside a transaction.
package task

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/referee"
)

// A Status is where a task stands.
type Status string

const (
	// Pending tasks wait for a free slot, or for what their reason names.
	Pending Status = "pending"
	// Claimed tasks are leased to a process that is preparing them.
	Claimed Status = "claimed"
	// Running tasks are with an agent or the referee.
	Running Status = "running"
	// Completed tasks are verified, and wait on their branch for review.
	Completed Status = "completed"
	// Proposed tasks have an open pull request.
	Proposed Status = "proposed"
	// Failed tasks have spent their retries or their budget.
	Failed Status = "failed"
	// Blocked tasks need a person.
	Blocked Status = "blocked"
	// Accepted tasks have landed.
	Accepted Status = "accepted"
	// Rejected tasks were turned down, and their findings are not offered again.
	Rejected Status = "rejected"
	// Cancelled tasks were called off, and their findings are not offered again.
	Cancelled Status = "cancelled"
	// Obsolete tasks lost their findings by other means, or were found to need no change.
	Obsolete Status = "obsolete"
)

// Statuses lists every status in the order of a task's life.
func Statuses() []Status {
	return []Status{Pending, Claimed, Running, Completed, Proposed, Failed, Blocked, Accepted, Rejected, Cancelled, Obsolete}
}

// Leased reports whether a process holds a task in this status.
func (s Status) Leased() bool { return s == Claimed || s == Running }

// Verified reports whether a task in this status has a commit that passed the referee and was not turned down.
func (s Status) Verified() bool { return s == Completed || s.Delivered() }

// Delivered reports whether a person has let the change go out, to their branch or as a pull request.
func (s Status) Delivered() bool { return s == Proposed || s == Accepted }

// Met reports whether the tasks that depend on one in this status can go on.
func (s Status) Met() bool { return s.Verified() || s == Obsolete }

// Open reports whether a task in this status still awaits work or a decision.
func (s Status) Open() bool {
	return !slices.Contains([]Status{Accepted, Rejected, Cancelled, Obsolete}, s)
}

// An Origin says how a task came to be. Only [FromFinding] counts against the limits on creation.
type Origin string

// The origins.
const (
	FromFinding Origin = "finding"
	// FromFix is a task for the built-in fixer.
	FromFix Origin = "fix"
	// FromRemainder is what a built-in fix left of a file's findings.
	FromRemainder Origin = "remainder"
	// FromQuestion waits for a person from the start.
	FromQuestion Origin = "question"
	FromPerson   Origin = "person"
)

const (
	// Request is the type of a task that a person added.
	Request = "REQUEST"
	// Track is the type of a task that was commissioned from a project.
	Track = "TRACK"
	// Builtin is the agent of a task that dojo fixes itself.
	Builtin = "builtin"
)

// Types lists the types of task that no rule reports.
func Types() []string { return []string{Request, Track} }

// A Task is one unit of work, which ends in at most one commit.
type Task struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Path    string `json:"path"`
	Title   string `json:"title"`
	Status  Status `json:"status"`
	Posture string `json:"posture"`
	Agent   string `json:"agent"`
	// Attempts counts those that reached a verdict.
	Attempts    int              `json:"attempts"`
	Branch      string           `json:"branch"`
	Commit      string           `json:"commit"`
	Reason      string           `json:"reason"`
	CostUSD     *float64         `json:"cost_usd"`
	DependsOn   []string         `json:"depends_on"`
	Receipt     *referee.Receipt `json:"receipt"`
	CreatedAt   Stamp            `json:"created_at"`
	ClaimedAt   Stamp            `json:"claimed_at"`
	CompletedAt Stamp            `json:"completed_at"`
	// ExamCostUSD is the part of CostUSD that its exam took.
	ExamCostUSD *float64 `json:"exam_cost_usd"`
	// Base is the commit that the task starts from, and Target the branch that was current then.
	Base   string `json:"base"`
	Target string `json:"-"`
	// PullRequest is the address of the pull request that the task left as, if it did.
	PullRequest string `json:"pull_request"`
	// Project is the project whose track this is, if it is one.
	Project string `json:"project"`
	// Kind and Body are those of the Spec, and Summary that of the Account. The store fills them in.
	Kind    referee.Kind `json:"kind"`
	Body    string       `json:"body"`
	Summary string       `json:"summary"`

	// Source names the track, the issue or the imported item that the task was made from.
	Source   string `json:"-"`
	Spec     Spec   `json:"-"`
	Origin   Origin `json:"-"`
	Critical bool   `json:"-"`
	// Held keeps the task from running until it is asked for by name or type.
	Held bool `json:"-"`
	// Fixable means that the built-in fixer has a repair for it.
	Fixable bool `json:"-"`
	// Draft is the commit that holds the latest work on the task. DraftReady
	// means that its author had finished and it awaits a verdict.
	Draft      string `json:"-"`
	DraftReady bool   `json:"-"`
	// Account goes with the draft.
	Account Account `json:"-"`
	// Lease is the number of the latest lease, and Actor is who works under it.
	Lease int    `json:"-"`
	Actor string `json:"-"`
	// Proposal is nil until the task is first pushed for a pull request.
	Proposal *Proposal `json:"-"`
	// Waiting means that a dependency is not met.
	Waiting bool `json:"-"`

	seq                   int64
	round                 int // counts a person's retries and revisions, which renew retries and budget
	lostLeases, conflicts int
	holder                string
	heartbeatAt           time.Time
	heartbeatMS           int64
	reserved              Spend
	dependencies          string
}

// An Account is what the author of a task's work said of it, and what dojo saw of how it worked.
type Account struct {
	// Summary is in the author's own words.
	Summary string `json:"summary"`
	referee.Author
	// Passed is set while the task is sent back with a change that no gate refused.
	Passed *PassedChange `json:"passed,omitempty"`
}

// A PassedChange is completed after all if nothing better comes of sending it back.
type PassedChange struct {
	Commit  string  `json:"commit"`
	Account Account `json:"account"`
}

// Options returns what the referee needs to know to judge the task's draft.
func (t Task) Options() referee.Options {
	opts := t.Spec.Options()
	opts.Request = strings.TrimSpace(t.Title + "\n" + t.Spec.Body)
	opts.Author = t.Account.Author
	opts.Author.Builtin = t.Agent == Builtin
	return opts
}

// Examinable reports whether the task has only its words to go by, so that an examiner has something to add.
func (t Task) Examinable() bool {
	return t.Kind == referee.Change && t.Spec.Acceptance == "" && len(t.Spec.Findings) == 0 && !t.Spec.Scope.DocsOnly
}

// Conflicted reports whether the task was verified, and then did not fit the branch that it was to land on.
func (t Task) Conflicted() bool { return t.Commit != "" && t.conflicts > 0 }

// A Stamp is a time whose JSON is RFC 3339, or "" if it has not come.
type Stamp struct{ time.Time }

// MarshalJSON implements [json.Marshaler].
func (s Stamp) MarshalJSON() ([]byte, error) {
	if s.IsZero() {
		return []byte(`""`), nil
	}
	return json.Marshal(s.UTC().Format("2006-01-02T15:04:05.000Z07:00"))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Stamp) UnmarshalJSON(text []byte) error {
	if string(text) == `""` {
		*s = Stamp{}
		return nil
	}
	return s.Time.UnmarshalJSON(text)
}
