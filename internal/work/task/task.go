// Package task stores the work: tasks and their states, the throttle, leases,
// attempts, actors and conversations. Every process in a clone shares it, and
// each rule here is enforced inside a transaction.
package task

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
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
	// Obsolete tasks lost their findings by other means.
	Obsolete Status = "obsolete"
)

// Statuses lists every status in the order of a task's life.
func Statuses() []Status {
	return []Status{Pending, Claimed, Running, Completed, Failed, Blocked, Accepted, Rejected, Cancelled, Obsolete}
}

// Leased reports whether a process holds a task in this status.
func (s Status) Leased() bool { return s == Claimed || s == Running }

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
	// Base is the commit that the task starts from, and Target the branch that was current then.
	Base   string `json:"base"`
	Target string `json:"-"`
	// PullRequest is the address of the pull request that the task left as, if it did.
	PullRequest string `json:"pull_request"`
	// Project is the project whose track this is, if it is one.
	Project string `json:"project"`

	// Source names the track or the imported item that the task was made from.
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
	// Lease is the number of the latest lease, and Actor is who works under it.
	Lease int    `json:"-"`
	Actor string `json:"-"`
	// Waiting means that a dependency is not met.
	Waiting bool `json:"-"`

	seq                   int64
	round                 int // counts `task retry`, which renews retries and budget
	lostLeases, conflicts int
	holder                string
	heartbeatAt           time.Time
	heartbeatMS           int64
	reserved              Spend
	dependencies          string
}

// Conflicted reports whether the task was verified, and then did not fit the branch that it was to land on.
func (t Task) Conflicted() bool { return t.Commit != "" && t.conflicts > 0 }

// A Spec is what a task must achieve and what its agent is told.
type Spec struct {
	Findings         []check.Finding `json:"findings"`
	Scope            referee.Scope   `json:"scope"`
	Acceptance       string          `json:"acceptance"`
	AllowTestChanges bool            `json:"allow_test_changes"`
	Instructions     string          `json:"instructions"`
	DocsToRead       []string        `json:"docs_to_read"`
	// Call is the run of the check that reported the findings, unless a built-in rule did.
	Call *capability.Call `json:"call"`
	// NeedsTrust means that the person did not write the acceptance command.
	NeedsTrust bool `json:"needs_trust"`
}

// Trust returns what has to be trusted before the task can run, in the form that it is shown and recorded in.
func (s Spec) Trust() []string {
	if !s.NeedsTrust || s.Acceptance == "" {
		return nil
	}
	return []string{fmt.Sprintf("acceptance: %q", s.Acceptance)}
}

// IsQuestion reports whether the task is a decision for a person, on which an agent may only advise.
func (s Spec) IsQuestion() bool { return len(s.Findings) > 0 && s.Findings[0].Tier == check.Question }

// Options returns what the referee needs to know to judge work on the task.
func (s Spec) Options() referee.Options {
	opts := referee.Options{Findings: s.Findings, Scopes: []referee.Scope{s.Scope}, AllowTestChanges: s.AllowTestChanges}
	if s.Call != nil {
		opts.Calls = []capability.Call{*s.Call}
	}
	if s.IsQuestion() {
		opts.Findings = nil // drafting options leaves the question open
	}
	if s.Acceptance != "" {
		opts.Acceptance = []string{s.Acceptance}
	}
	return opts
}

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
