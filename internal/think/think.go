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

	// Stated is a decision that the message announces and the packet lacks. [Thread.Accept] records it.
	Stated *Stated `json:"stated_decision"`
	// Hint says how to connect a model, when there is none.
	Hint string `json:"hint"`
	// Warnings say why any model before the source gave no reply.
	Warnings []string `json:"warnings"`
}

// Say takes a turn. The user's words are saved before any model is called.
//
// If every model fails, or the reply cannot be saved, there is both a reply and
// an error. A reply is there whenever its Detail is not nil.
func (t *Thread) Say(ctx context.Context, req Request) (Reply, error) {
	var reply Reply
	turn, err := t.listen(ctx, &req, &reply)
	if err != nil {
		return Reply{}, err
	}
	// Other processes may add to the session while the model thinks.
	heard := t.Session
	reply.SessionID = heard.Packet.Session.ID
	if trace.Recorded(ctx) == nil {
		ctx = trace.Record(ctx)
		var end func()
		ctx, end = trace.Start(ctx, trace.Routing, &trace.Attrs{Agent: AgentID, Reason: "addressed directly"})
		end()
	}
	failure := t.answer(ctx, heard, turn, &reply)
	spans := trace.Recorded(ctx)

	finish := func(s *packet.Session) error {
		if turn >= len(s.Turns) {
			return fault.Input("session", "the session was replaced while the model was thinking")
		}
		s.Turns[turn].Spans = spans
		total, sum := trace.Total(spans), &s.Packet.TraceSummary
		sum.TotalEvents += float64(total.Events)
		sum.AgentTransitions += float64(total.Transitions)
		sum.TokensTotal += float64(total.Tokens)
		sum.CostTotal += total.CostUSD
		if reply.Detail != nil {
			s.Answered.Cover(reply.Mode, heard.Packet)
			t.record(s, turn, reply)
		}
		return nil
	}
	// Even an interrupted turn has spent what it has spent.
	if err := t.update(context.WithoutCancel(ctx), finish); err != nil {
		failure = errors.Join(failure, err, t.apply(finish))
	}
	reply.Packet, reply.NextMove = t.Session.Packet.Clone(), t.Session.Packet.NextMove
	return reply, failure
}

// listen saves the user's side of a turn, chooses the mode, and returns the turn's index.
func (t *Thread) listen(ctx context.Context, req *Request, reply *Reply) (turn int, err error) {
	if req.Mode != "" {
		if req.Mode, err = packet.ParseMode(string(req.Mode)); err != nil {
			return 0, err
		}
	}
	if req.Message, err = t.words("the message", req.Message); err != nil {
		return 0, err
	}
	err = t.update(ctx, func(s *packet.Session) error {
		p := &s.Packet
		if err := t.note(p, req.Notes); err != nil {
			return err
		}
		if p.Situation == "" {
			p.Situation = req.Message
		}
		if p.Situation == "" && len(p.Perspectives)+len(p.Decisions) == 0 {
			return fault.Input("usage", "there is nothing to think about yet: say what is on your mind")
		}
		p.Session.Title = or(p.Session.Title, clip(p.Situation, longestTitle))
		turn, s.Turns = len(s.Turns), append(s.Turns, packet.Turn{At: packet.Stamp(t.Now()), Message: req.Message})
		return nil
	})
	if reply.Mode, reply.ModeReason = req.Mode, "you chose it"; req.Mode == "" {
		reply.Mode, reply.ModeReason = Select(t.Session, req.Message)
	}
	if stated := statedDecision(req.Message); stated != nil && req.Decision == "" &&
		!slices.ContainsFunc(t.Session.Packet.Decisions, func(d packet.Decision) bool { return strings.EqualFold(d.Text, stated.Text) }) {
		reply.Stated = stated
	}
	return turn, err
}

// answer fills in what a model says or, failing that, the worksheet.
func (t *Thread) answer(ctx context.Context, s packet.Session, turn int, reply *Reply) error {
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
		if detail, answer.Source = worksheet, Offline; errors.Is(failure, llm.ErrNoModel) {
			reply.Hint, failure = t.Models.Hint, nil
		}
	}
	reply.Detail, reply.Summary, reply.Source = detail, detail.summary(), answer.Source
	reply.Warnings = append([]string{}, answer.Failures...)
	finish(reply.Summary, nil)
	return failure
}

// record writes a reply into the session.
func (t *Thread) record(s *packet.Session, turn int, reply Reply) {
	s.Packet = reply.Detail.apply(s.Packet, t.Now())
	header := &s.Packet.Session
	if !slices.Contains(header.AgentPath, AgentID) {
		header.AgentPath = append(header.AgentPath, AgentID)
	}
	if header.Mode = reply.Mode; header.AgentPath[len(header.AgentPath)-1] != string(reply.Mode) {
		header.AgentPath = append(header.AgentPath, string(reply.Mode))
	}
	kept := &s.Turns[turn]
	kept.Mode, kept.Source = reply.Mode, reply.Source
	kept.Reply = outline(reply.Summary, reply.Detail.Sections()) + nextMove + s.Packet.NextMove.Action
}
