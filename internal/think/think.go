// Package think is the thinking partner. It selects one of four modes for each
// message, asks a model for a reply in that mode, and grows the session's packet.
// Sessions, and the routing of a question, belong here too. Projects and tasks do not.
package think

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/think/packet"
)

const (
	// AgentID names the thinking partner in the registry, in traces and in a packet's agent path.
	AgentID = "dojo"
	// Offline is the source of a reply that no model gave.
	Offline = "offline"
)

// A Request is the user's side of a turn.
type Request struct {
	// Message may be empty if the packet has something to think about.
	Message string
	// Mode, if set, overrules [Select].
	Mode packet.Mode
	Notes
}

// Empty reports whether the request has no message, no mode and no notes.
func (r Request) Empty() bool {
	return strings.TrimSpace(r.Message) == "" && r.Mode == "" && !r.HasNotes()
}

// A Reply is the partner's side of a turn.
type Reply struct {
	SessionID  string          `json:"session_id"`
	Mode       packet.Mode     `json:"mode"`
	ModeReason string          `json:"mode_reason"`
	Source     string          `json:"source"`
	Summary    string          `json:"summary"`
	NextMove   packet.NextMove `json:"next_move"`
	Detail     Detail          `json:"detail"`
	Packet     packet.Packet   `json:"updated_packet"`

	// Stated is a decision that the message announces and the packet lacks. [Thread.Note] records it.
	Stated *Stated `json:"stated_decision"`
	// Hint says how to connect a model, when there is none.
	Hint string `json:"hint"`
	// Warnings say why any model before the source gave no reply.
	Warnings []string `json:"warnings"`
}

// Say takes a turn: it is [Thread.Receive], and then [Thread.Answer].
func (t *Thread) Say(ctx context.Context, req Request) (Reply, error) {
	turn, err := t.Receive(ctx, req)
	if err != nil {
		return Reply{}, err
	}
	reply, err := t.Answer(ctx, turn)
	if req.Decision != "" {
		reply.Stated = nil // the user has already put it in their own words
	}
	return reply, err
}

// Unanswered returns an error unless the turn with that index waits for its reply.
func (t *Thread) Unanswered(turn int) error {
	if turn < 0 || turn >= len(t.Session.Turns) || t.Session.Turns[turn].Reply != "" {
		return fault.Input("usage", "that message is not waiting for a reply")
	}
	return nil
}

// Answer replies to the message of a turn that has no reply yet.
//
// If every model fails, or the reply cannot be saved, there is both a reply and
// an error. A reply is there whenever its Detail is not nil.
func (t *Thread) Answer(ctx context.Context, turn int) (Reply, error) {
	if err := t.Unanswered(turn); err != nil {
		return Reply{}, err
	}
	asked := t.Session.Turns[turn]
	reply := Reply{Mode: asked.Mode, ModeReason: asked.ModeReason, Stated: Unrecorded(t.Session.Packet, asked.Message)}
	if reply.Mode == "" {
		reply.Mode, reply.ModeReason = Select(t.Session, asked.Message)
	}
	// Other processes may add to the session while the model thinks. The reply covers only what is there now.
	received := t.Session
	reply.SessionID = received.Packet.Session.ID
	if trace.Recorded(ctx) == nil {
		ctx = trace.Record(ctx)
		var end func()
		ctx, end = trace.Start(ctx, trace.Routing, &trace.Attrs{Agent: AgentID, Reason: "addressed directly"})
		end()
	}
	failure := t.compose(ctx, received, turn, &reply)
	spans := trace.Recorded(ctx)

	finish := func(s *packet.Session) error {
		if turn >= len(s.Turns) {
			return fault.Input("session", "the session was replaced while the model was thinking")
		}
		s.Turns[turn].Spans = spans
		addSpans(&s.Packet.TraceSummary, spans)
		if reply.Detail != nil {
			s.Answered.Cover(reply.Mode, received.Packet)
			t.record(s, turn, reply, failure)
		}
		return nil
	}
	// An interrupted turn is saved too, so that its cost is counted. If saving fails, the thread still keeps it in memory.
	if err := t.update(context.WithoutCancel(ctx), finish); err != nil {
		failure = errors.Join(failure, err, t.apply(finish))
	}
	reply.Packet, reply.NextMove = t.Session.Packet.Clone(), t.Session.Packet.NextMove
	return reply, failure
}

func addSpans(sum *packet.TraceSummary, spans []trace.Span) {
	total := trace.Total(spans)
	sum.TotalEvents += float64(total.Events)
	sum.AgentTransitions += float64(total.Transitions)
	sum.TokensTotal += float64(total.Tokens)
	sum.CostTotal += total.CostUSD
}

// Receive saves the user's side of a turn, chooses the mode, and returns the turn's index. It calls no model.
func (t *Thread) Receive(ctx context.Context, req Request) (turn int, err error) {
	if req.Mode != "" {
		if req.Mode, err = packet.ParseMode(string(req.Mode)); err != nil {
			return 0, err
		}
	}
	if req.Message, err = t.cleanText("the message", req.Message); err != nil {
		return 0, err
	}
	err = t.update(ctx, func(s *packet.Session) error {
		p := &s.Packet
		if err := t.note(s, req.Notes); err != nil {
			return err
		}
		if p.Situation == "" {
			p.Situation = req.Message
		}
		if p.Situation == "" && len(p.Perspectives)+len(p.Decisions) == 0 {
			return fault.Input("usage", "there is nothing to think about yet: say what is on your mind")
		}
		p.Session.Title = or(p.Session.Title, clip(p.Situation, longestTitle))
		received := packet.Turn{At: packet.Stamp(t.Now()), Message: req.Message, Mode: req.Mode, ModeReason: "you chose it"}
		if req.Mode == "" {
			received.Mode, received.ModeReason = Select(*s, req.Message)
		}
		turn = len(s.Turns)
		s.Turns = append(s.Turns, received)
		return nil
	})
	return turn, err
}

// compose fills in what a model says or, failing that, the worksheet.
func (t *Thread) compose(ctx context.Context, s packet.Session, turn int, reply *Reply) error {
	mode, message := reply.Mode, s.Turns[turn].Message
	ctx, finish := trace.Activity(ctx, trace.Attrs{Agent: AgentID, Session: reply.SessionID})
	trace.Event(ctx, trace.ActivityProgress, trace.Attrs{Agent: AgentID, Mode: string(mode), Reason: reply.ModeReason})
	if last := s.Packet.Session.Mode; last != mode && len(s.Packet.Session.AgentPath) > 0 {
		trace.Event(ctx, trace.ModeTransition, trace.Attrs{Mode: string(mode), Reason: "from " + string(last)})
	}
	detail, answer, failure := consult(ctx, t.Models, mode, brief(s.Packet, s.Turns[:turn], message))
	if failure != nil {
		worksheet, err := newWorksheet(mode, s.Packet, message)
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			finish("", err)
			return err
		}
		detail, answer.Source = worksheet, Offline
		if errors.Is(failure, llm.ErrNoModel) {
			reply.Hint, failure = t.Models.Hint, nil
		}
	}
	reply.Detail, reply.Summary, reply.Source = detail, detail.summary(), answer.Source
	reply.Warnings = append([]string{}, answer.Failures...)
	finish(reply.Summary, nil)
	return failure
}

// record writes a reply into the session. failure is set if every model failed.
func (t *Thread) record(s *packet.Session, turn int, reply Reply, failure error) {
	s.Packet = reply.Detail.apply(s.Packet, t.Now())
	header := &s.Packet.Session
	if !slices.Contains(header.AgentPath, AgentID) {
		header.AgentPath = append(header.AgentPath, AgentID)
	}
	header.Mode = reply.Mode
	if header.AgentPath[len(header.AgentPath)-1] != string(reply.Mode) {
		header.AgentPath = append(header.AgentPath, string(reply.Mode))
	}
	kept := &s.Turns[turn]
	kept.Mode, kept.ModeReason, kept.Source = reply.Mode, reply.ModeReason, reply.Source
	kept.Reply = Recalled{reply.Summary, reply.Detail.Sections(), s.Packet.NextMove.Action}.text()
	kept.Warnings = reply.Warnings
	if failure != nil {
		kept.Warnings = []string{failure.Error()}
	}
}
