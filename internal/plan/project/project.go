// Package project keeps projects on disk: their phase, tracks, decisions and
// artifacts, in the files and field names of OpenClaw's dojo-genesis plugin.
package project

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think/packet"
)

// MaxText is the size in bytes of the longest description, request, topic or command.
const MaxText = 16 << 10

// A Project is a project as it stood when it was read. Changes to it are
// saved only inside [Store.Create] and [Store.Update].
type Project struct {
	Meta Metadata
	State
	// Dir is the project's folder.
	Dir string
	// Active says that it is the project which a command means when it names none.
	Active bool

	store Store
	// staged holds the files that are written if the change succeeds, in that order.
	staged []file
}

type file struct{ name, content string }

// Metadata is a project's entry in global-state.json.
type Metadata struct {
	ID             string `json:"id"`
	Name           string `json:"name"`
	Description    string `json:"description"`
	Phase          Phase  `json:"phase"`
	CreatedAt      string `json:"createdAt"`
	LastAccessedAt string `json:"lastAccessedAt"`
	Archived       bool   `json:"archived"`
	unknown        unknown
}

// State is a project's state.json. The fields after LastUpdated are dojo's own.
type State struct {
	ID           string     `json:"projectId"`
	Phase        Phase      `json:"phase"`
	Tracks       []Track    `json:"tracks"`
	Decisions    []Decision `json:"decisions"`
	Specs        []Spec     `json:"specs"`
	Artifacts    []Artifact `json:"artifacts"`
	CurrentTrack *string    `json:"currentTrack"`
	LastSkill    string     `json:"lastSkill"`
	Pending      *Action    `json:"pendingAction"`
	// Activity has the newest entry first.
	Activity    []Activity `json:"activityLog"`
	LastUpdated string     `json:"lastUpdated"`

	// Repository is what the file records. [Project.Home] is what counts.
	Repository *Repository `json:"repository,omitempty"`
	Thinking   *Thinking   `json:"thinking,omitempty"`
	// Verify holds the commands that were proposed with the tracks. A model wrote them.
	Verify Verify `json:"verify,omitzero"`
	// DecisionsLogged counts those already put in decisions.md, so that one deleted there stays deleted.
	DecisionsLogged int `json:"decisionsLogged,omitempty"`
	unknown         unknown
}

// A Decision is something settled. File is the artifact that argues for it, if any does.
type Decision struct {
	Date      string `json:"date"`
	Topic     string `json:"topic"`
	File      string `json:"file"`
	Rationale string `json:"rationale,omitempty"`
	unknown   unknown
}

// A Spec names the artifact that specifies a version.
type Spec struct {
	Version string `json:"version"`
	File    string `json:"file"`
	unknown unknown
}

// An Action is a skill that waits for a connected agent to run it.
type Action struct {
	Skill       string `json:"skill"`
	Args        string `json:"args"`
	RequestedAt string `json:"requestedAt"`
	unknown     unknown
}

// An Activity is one entry in a project's history.
type Activity struct {
	Timestamp string `json:"timestamp"`
	Action    string `json:"action"`
	Summary   string `json:"summary"`
	unknown   unknown
}

// Thinking is what a thinking session handed over, besides its decisions.
type Thinking struct {
	Session     string   `json:"session"`
	Situation   string   `json:"situation,omitempty"`
	Stake       string   `json:"stake,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
	// Challenged holds the assumptions that the session put in doubt.
	Challenged []string `json:"challenged,omitempty"`
	Routes     []string `json:"routes,omitempty"`
	Plan       []string `json:"plan,omitempty"`
	NextMove   string   `json:"nextMove,omitempty"`
	unknown    unknown
}

// Verify holds commands for the [verify] table of a repository that has none.
type Verify struct {
	Setup    []string `json:"setup,omitempty"`
	Commands []string `json:"commands,omitempty"`
}

func (p *Project) now() string { return packet.Stamp(p.store.Now()) }

// Date returns the day of a timestamp.
func Date(timestamp string) string {
	day, _, _ := strings.Cut(timestamp, "T")
	return day
}

// Line puts text on one line.
func Line(text string) string { return strings.Join(strings.Fields(text), " ") }

// CheckText refuses a text that is too long, or that JSON could not store unchanged.
func CheckText(what string, texts ...string) error {
	for _, text := range texts {
		if len(text) > MaxText {
			return fault.Input("limit",
				"%s is %d bytes long, and the limit is %d: put long text in an artifact", what, len(text), MaxText)
		}
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			return fault.Input("usage", "%s is not UTF-8 text", what)
		}
	}
	return nil
}

// Log adds an entry to the history.
func (p *Project) Log(action, summary string) {
	p.Activity = slices.Insert(p.Activity, 0, Activity{Timestamp: p.now(), Action: action, Summary: summary})
}

// Recent returns the n newest entries of the history.
func (p *Project) Recent(n int) []Activity { return p.Activity[:min(n, len(p.Activity))] }

// Request leaves a skill for a connected agent to run.
func (p *Project) Request(skill, args string) error {
	p.Pending = &Action{Skill: skill, Args: args, RequestedAt: p.now()}
	p.Log("command:"+skill, "Requested "+skill)
	return CheckText("the request", args)
}

// Finish records that a skill has run, which answers a request for it.
func (p *Project) Finish(skill string) {
	p.LastSkill = skill
	p.clearPending(skill)
	p.Log("skill:"+skill, skill+" completed")
}

func (p *Project) clearPending(skill string) {
	if p.Pending != nil && p.Pending.Skill == skill {
		p.Pending = nil
	}
}

// Decide records a decision, dated today unless it has a date.
func (p *Project) Decide(d Decision) error {
	if Line(d.Topic) == "" {
		return fault.Input("usage", "a decision needs a topic")
	}
	if d.Date == "" {
		d.Date = Date(p.now())
	}
	p.Decisions = append(p.Decisions, d)
	return CheckText("a decision", d.Topic, d.File, d.Rationale)
}

// AddSpec records a version's specification, unless it is recorded already.
func (p *Project) AddSpec(version, file string) error {
	if version == "" || file == "" {
		return fault.Input("usage", "a spec needs a version and a file")
	}
	if !slices.ContainsFunc(p.Specs, func(s Spec) bool { return s.Version == version && s.File == file }) {
		p.Specs = append(p.Specs, Spec{Version: version, File: file})
	}
	return CheckText("a spec's version or file", version, file)
}
