package think

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/think/packet"
)

const (
	// MaxMessage is the size in bytes of the longest message or note.
	MaxMessage   = 64 << 10
	longestTitle = 60
)

// A Partner opens threads. It is safe for concurrent use.
type Partner struct {
	Models *llm.Client
	Store  packet.Store
	Now    func() time.Time
}

// A Thread is one goroutine's hold on a session. Any number may share a saved session.
type Thread struct {
	Partner
	// Session is the session as of the thread's last change to it.
	Session packet.Session

	// saving means that changes are to be written, and stored that the store has the session.
	saving, stored bool
}

// Open resumes the session with that id or prefix or, if id is empty, starts one
// that is stored at its first change. Unless save is set, nothing is written.
func (p Partner) Open(id string, save bool) (*Thread, error) {
	if id == "" {
		return &Thread{Partner: p, Session: packet.Open(packet.New(p.Now()), nil), saving: save}, nil
	}
	s, err := p.Store.Get(id)
	if err != nil {
		return nil, err
	}
	return &Thread{Partner: p, Session: s, saving: save, stored: true}, nil
}

// Query takes one turn on a packet and a conversation that the caller keeps, and
// changes neither. With no message in req, it answers the user's latest in history.
func (p Partner) Query(ctx context.Context, bare packet.Packet, history []packet.Message, req Request) (Reply, error) {
	t := &Thread{Partner: p, Session: packet.Open(bare, history)}
	for i, turn := range slices.Backward(t.Session.Turns) {
		if req.Message == "" && turn.Message != "" {
			req.Message = turn.Message
			t.Session.Turns = t.Session.Turns[:i]
		}
	}
	return t.Say(ctx, req)
}

// Saved reports whether the session is in the store, with all that this thread has added.
func (t *Thread) Saved() bool { return t.saving && t.stored }

// update makes a change to the session as it now stands, or no change at all.
func (t *Thread) update(ctx context.Context, change func(*packet.Session) error) error {
	touched := func(s *packet.Session) error {
		err := change(s)
		s.Packet.Touch(t.Now())
		return err
	}
	if t.Saved() {
		s, err := t.Store.Update(ctx, t.Session.Packet.Session.ID, touched)
		if err == nil {
			t.Session = s
		}
		return err
	}
	err := t.apply(touched)
	if err == nil && t.saving {
		t.Session.Packet.Session.ID, err = t.Store.Add(ctx, t.Session)
		t.stored = err == nil
	}
	return err
}

// apply makes a change in memory alone.
func (t *Thread) apply(change func(*packet.Session) error) error {
	s := t.Session
	s.Packet, s.Turns = s.Packet.Clone(), slices.Clone(s.Turns)
	err := change(&s)
	if err == nil {
		t.Session = s
	}
	return err
}

// Notes are the user's own additions to a packet. Empty ones are passed over.
type Notes struct {
	Stake        string
	Perspectives []string
	// Because is the rationale of Decision.
	Decision, Because string
	// Challenge is the number of an assumption, from 1.
	Challenge int
}

// HasNotes reports whether any of the notes is not empty.
func (n Notes) HasNotes() bool {
	return n.Challenge != 0 || strings.TrimSpace(n.Stake+n.Decision+n.Because+strings.Join(n.Perspectives, "")) != ""
}

// Note adds to the packet without asking for a reply. A decision that the packet already has only becomes its latest.
func (t *Thread) Note(ctx context.Context, n Notes) error {
	return t.update(ctx, func(s *packet.Session) error {
		decisions := s.Packet.Decisions
		text, because := strings.TrimSpace(n.Decision), strings.TrimSpace(n.Because)
		at := slices.IndexFunc(decisions, func(d packet.Decision) bool {
			return text != "" && strings.EqualFold(d.Text, text) && (because == "" || d.Rationale == because)
		})
		if at >= 0 {
			s.Packet.Decisions = slices.Concat(decisions[:at], decisions[at+1:], decisions[at:at+1])
			n.Decision, n.Because = "", ""
		}
		return t.note(s, n)
	})
}

func (t *Thread) note(s *packet.Session, n Notes) (err error) {
	p := &s.Packet
	clean := func(what, text string) string {
		text, refusal := t.cleanText(what, text)
		err = errors.Join(err, refusal)
		return text
	}
	now := packet.Stamp(t.Now())
	if stake := clean("the stake", n.Stake); stake != "" {
		p.Stake = &stake
	}
	for _, text := range n.Perspectives {
		if text = clean("a perspective", text); text != "" {
			p.Perspectives = append(p.Perspectives, packet.Perspective{Text: text, Source: packet.FromUser, Timestamp: now})
		}
	}
	decision, because := clean("the decision", n.Decision), clean("the rationale", n.Because)
	if decision != "" {
		decide(s, packet.Decision{Text: decision, Rationale: because, Timestamp: now})
	} else if because != "" && err == nil {
		return fault.Input("usage", "a rationale needs its decision")
	}
	if n.Challenge < 0 || n.Challenge > len(p.Assumptions) {
		return fault.Input("usage", "there is no assumption %d: the session has %d", n.Challenge, len(p.Assumptions))
	}
	if n.Challenge > 0 {
		p.Assumptions[n.Challenge-1].Challenged = true
	}
	return err
}

// decide records a decision. One that was stated in a message, and answered with a plan, calls for no second plan.
func decide(s *packet.Session, d packet.Decision) {
	s.Packet.Decisions = append(s.Packet.Decisions, d)
	planned := slices.ContainsFunc(s.Turns, func(turn packet.Turn) bool {
		if turn.Mode != packet.Implementation || turn.Reply == "" {
			return false
		}
		stated := statedDecision(turn.Message)
		return stated != nil && strings.EqualFold(stated.Text, d.Text)
	})
	if planned {
		s.Answered.Planned++
	}
}

// cleanText returns the user's text as it is stored, with any provider's key masked.
func (p Partner) cleanText(what, text string) (string, error) {
	if err := CheckText(what, text); err != nil {
		return "", err
	}
	return p.Models.Keys.Mask(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))), nil
}

// CheckText refuses text that is too long to think about, or that could not be stored as it is.
func CheckText(what, text string) error {
	switch {
	case len(text) > MaxMessage:
		return fault.Input("usage", "%s is longer than the limit of %d KiB", what, MaxMessage>>10)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return fault.Input("usage", "%s is not UTF-8 text", what)
	}
	return nil
}
