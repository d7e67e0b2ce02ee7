package packet

import (
	"slices"

	"github.com/dojo/dojo/internal/sys/trace"
)

// A Session is a packet with what the format has no place for.
type Session struct {
	Packet   Packet   `json:"packet"`
	Answered Answered `json:"answered"`
	Turns    []Turn   `json:"turns"`
}

// A Turn is a message and the reply to it.
type Turn struct {
	At      string `json:"at"`
	Message string `json:"message"`
	// Mode is chosen when the message is stored, and ModeReason says why.
	Mode       Mode   `json:"mode"`
	ModeReason string `json:"mode_reason,omitempty"`

	// The rest is empty until the reply comes.
	Source string `json:"source"`
	// Warnings say why a model gave no reply.
	Warnings []string `json:"warnings,omitempty"`
	// Reply is plain text.
	Reply string       `json:"reply"`
	Spans []trace.Span `json:"spans,omitempty"`
}

// Answered counts what each mode has already replied to, so that a change selects a mode only once.
type Answered struct {
	// Planned counts decisions. Pruned and Mapped count the user's perspectives.
	Planned int `json:"planned"`
	Pruned  int `json:"pruned"`
	Mapped  int `json:"mapped"`
}

// A Message is part of a conversation that was held elsewhere.
type Message struct {
	// Role is "user" or "assistant". Any other is passed over.
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Open makes a session of a bare packet and the conversation so far, and changes neither.
func Open(p Packet, history []Message) Session {
	s := Session{Packet: p.Clone(), Turns: []Turn{}}
	for _, m := range history {
		switch last := len(s.Turns) - 1; {
		case m.Role == "user":
			s.Turns = append(s.Turns, Turn{Message: m.Content})
		case m.Role != "assistant":
		case last >= 0 && s.Turns[last].Reply == "":
			s.Turns[last].Reply = m.Content
		default:
			s.Turns = append(s.Turns, Turn{Reply: m.Content})
		}
	}
	for _, mode := range Modes() {
		s.Answered.Cover(mode, p.asOfLast(mode))
	}
	return s
}

// Cover records a reply in a mode to everything in p.
func (a *Answered) Cover(mode Mode, p Packet) {
	switch own := len(p.UserPerspectives()); mode {
	case Implementation:
		a.Planned = max(a.Planned, len(p.Decisions))
	case Gardener:
		a.Pruned, a.Mapped = max(a.Pruned, own), max(a.Mapped, own)
	case Scout:
		a.Mapped = max(a.Mapped, own)
	case Mirror:
	}
}

// asOfLast returns the perspectives and decisions that p held at a mode's last reply.
func (p Packet) asOfLast(mode Mode) Packet {
	until := func(stamp string, perspectives []Perspective) Packet {
		later := func(other string) bool { return Time(other).After(Time(stamp)) }
		return Packet{
			Perspectives: slices.DeleteFunc(clone(perspectives), func(p Perspective) bool { return later(p.Timestamp) }),
			Decisions:    slices.DeleteFunc(clone(p.Decisions), func(d Decision) bool { return later(d.Timestamp) }),
		}
	}
	for i, perspective := range slices.Backward(p.Perspectives) {
		if mode.wrote(perspective) {
			return until(perspective.Timestamp, p.Perspectives[:i])
		}
	}
	// An offline reply leaves no note, and neither may another program's.
	if slices.Contains(p.Session.AgentPath, string(mode)) {
		return until(p.Session.UpdatedAt, p.Perspectives)
	}
	return Packet{}
}

// Spans returns the spans of every turn.
func (s Session) Spans() []trace.Span {
	spans := []trace.Span{}
	for _, turn := range s.Turns {
		spans = append(spans, turn.Spans...)
	}
	return spans
}
