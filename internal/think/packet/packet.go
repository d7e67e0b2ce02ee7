// Package packet holds DojoPacket 1.0, the portable record of a line of
// thought, and the store of the sessions that grow around one.
package packet

import (
	"crypto/rand"
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Version is the only version of the format.
const Version = "1.0"

// A Packet is a DojoPacket. Every key is required, and only a pointer may be
// null. The format leaves timestamps as free text and lets any number have a fraction.
type Packet struct {
	Version      string        `json:"version"`
	Session      Header        `json:"session"`
	Situation    string        `json:"situation"`
	Stake        *string       `json:"stake"`
	Perspectives []Perspective `json:"perspectives"`
	Assumptions  []Assumption  `json:"assumptions"`
	Decisions    []Decision    `json:"decisions"`
	NextMove     NextMove      `json:"next_move"`
	Artifacts    []Artifact    `json:"artifacts"`
	TraceSummary TraceSummary  `json:"trace_summary"`
	Metadata     Metadata      `json:"metadata"`
}

// A Header identifies a session.
type Header struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Mode is that of the latest reply.
	Mode Mode `json:"mode" oneof:"Mirror Scout Gardener Implementation"`
	// Duration is in minutes.
	Duration  float64 `json:"duration"`
	CreatedAt string  `json:"created_at"`
	UpdatedAt string  `json:"updated_at"`
	// AgentPath lists the agents and modes that the session has passed through.
	AgentPath []string `json:"agent_path"`
}

// The sources of a perspective.
const (
	FromUser  = "user"
	FromAgent = "agent"
)

// A Perspective is an idea, or a way of seeing the situation.
type Perspective struct {
	Text      string `json:"text"`
	Source    string `json:"source" oneof:"user agent"`
	Timestamp string `json:"timestamp"`
}

// An Assumption is something that the thinking takes for granted.
type Assumption struct {
	Text       string `json:"text"`
	Challenged bool   `json:"challenged"`
	Timestamp  string `json:"timestamp"`
}

// A Decision is something that the user has settled.
type Decision struct {
	Text      string `json:"text"`
	Rationale string `json:"rationale"`
	Timestamp string `json:"timestamp"`
}

// A NextMove is the one thing to do now.
type NextMove struct {
	Action       string  `json:"action"`
	Why          string  `json:"why"`
	SmallestTest *string `json:"smallest_test"`
}

// An Artifact is material that travels with a packet.
type Artifact struct {
	Type    string  `json:"type" oneof:"file link code image"`
	Name    string  `json:"name"`
	Content *string `json:"content"`
	URL     *string `json:"url"`
}

// A TraceSummary adds up a whole session. CostTotal leaves out calls whose price is unknown.
type TraceSummary struct {
	TotalEvents      float64 `json:"total_events"`
	AgentTransitions float64 `json:"agent_transitions"`
	CostTotal        float64 `json:"cost_total"`
	TokensTotal      float64 `json:"tokens_total"`
}

// Metadata says when the packet took its present form.
type Metadata struct {
	ExportedAt string  `json:"exported_at"`
	ExportedBy *string `json:"exported_by"`
	Format     string  `json:"format" oneof:"json markdown pdf"`
}

// A Mode is a way of replying.
type Mode string

const (
	// Mirror reflects patterns, assumptions and tensions.
	Mirror Mode = "Mirror"
	// Scout maps routes and their trade-offs.
	Scout Mode = "Scout"
	// Gardener prunes ideas.
	Gardener Mode = "Gardener"
	// Implementation gives a short plan.
	Implementation Mode = "Implementation"
)

// Modes lists the modes.
func Modes() []Mode { return []Mode{Mirror, Scout, Gardener, Implementation} }

// ParseMode returns the mode of that name, in any letter case.
func ParseMode(name string) (Mode, error) {
	for _, mode := range Modes() {
		if strings.EqualFold(name, string(mode)) {
			return mode, nil
		}
	}
	return "", fault.Input("usage", "there is no mode %q: choose mirror, scout, gardener or implementation", name)
}

// New returns an empty packet with an id of its own.
func New(now time.Time) Packet {
	p := Packet{
		Version:  Version,
		Session:  Header{ID: newID(), Mode: Mirror, CreatedAt: Stamp(now)},
		Metadata: Metadata{Format: "json"},
	}.Clone()
	p.Touch(now)
	return p
}

func newID() string {
	var id [5]byte
	_, _ = rand.Read(id[:]) // It never fails.
	return hex.EncodeToString(id[:])
}

// Clone returns a copy that shares no list with p, and in which none is nil.
func (p Packet) Clone() Packet {
	p.Session.AgentPath = clone(p.Session.AgentPath)
	p.Perspectives = clone(p.Perspectives)
	p.Assumptions = clone(p.Assumptions)
	p.Decisions = clone(p.Decisions)
	p.Artifacts = clone(p.Artifacts)
	return p
}

func clone[T any](list []T) []T { return append([]T{}, list...) }

// Touch records that the packet has changed.
func (p *Packet) Touch(now time.Time) {
	p.Session.UpdatedAt, p.Metadata.ExportedAt = Stamp(now), Stamp(now)
	if created := Time(p.Session.CreatedAt); !created.IsZero() {
		p.Session.Duration = max(0, math.Floor(now.Sub(created).Minutes()))
	}
}

// Stamp writes a time as JavaScript's toISOString does, which other readers of packets expect.
func Stamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// Time reads a timestamp. One that is not RFC 3339 reads as the zero time.
func Time(stamp string) time.Time {
	t, _ := time.Parse(time.RFC3339, stamp)
	return t
}

// label begins each perspective that a mode adds, since the format has no field for it.
func (m Mode) label() string {
	return map[Mode]string{Mirror: "Reframe: ", Scout: "Route: ", Gardener: "Pruning: ", Implementation: "Plan: "}[m]
}

// Note returns a perspective that a mode contributes.
func (m Mode) Note(text string, now time.Time) Perspective {
	return Perspective{m.label() + text, FromAgent, Stamp(now)}
}

func (m Mode) wrote(p Perspective) bool {
	return p.Source == FromAgent && strings.HasPrefix(p.Text, m.label())
}

// Notes returns what a mode has contributed, oldest first: Mirror's reframes,
// Scout's routes, Gardener's prunings or Implementation's plans.
func (p Packet) Notes(mode Mode) (notes []string) {
	for _, perspective := range p.Perspectives {
		if mode.wrote(perspective) {
			notes = append(notes, strings.TrimPrefix(perspective.Text, mode.label()))
		}
	}
	return notes
}

// UserPerspectives returns the perspectives that are the user's own.
func (p Packet) UserPerspectives() []Perspective {
	return slices.DeleteFunc(slices.Clone(p.Perspectives), func(p Perspective) bool { return p.Source != FromUser })
}
