package dojo

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

// A Mode is a way of replying.
type Mode string

// The modes.
const (
	Mirror         Mode = "Mirror"         // reflects patterns, assumptions and tensions
	Scout          Mode = "Scout"          // maps routes and their trade-offs
	Gardener       Mode = "Gardener"       // prunes ideas
	Implementation Mode = "Implementation" // gives a short plan
)

// SelectMode returns the mode in which [Think] would answer a message, and why. It uses no model.
func SelectMode(p Packet, message string) (mode Mode, reason string) {
	selected, reason := think.Select(packet.Open(p.value(), nil), message)
	return Mode(selected), reason
}

// A Query is the user's side of a turn.
type Query struct {
	Packet Packet
	// History is the conversation so far, oldest first.
	History []Message
	// Message is what to answer. If it is empty, that is the user's latest in History, or else the packet.
	Message string
	// Mode, if set, overrules [SelectMode].
	Mode Mode

	// These are added to the packet before the mode is selected. Because is the reason for Decision.
	Stake             string
	Perspectives      []string
	Decision, Because string
}

// A Message is part of a conversation.
type Message struct {
	// Role is "user" or "assistant". Any other is passed over.
	Role, Content string
}

// A Reply is the partner's side of a turn.
type Reply struct {
	Mode       Mode
	ModeReason string
	// Source names the model, or is "offline" if none answered. The reply is then a worksheet of questions.
	Source  string
	Summary string
	// NextMove is the one thing to do now.
	NextMove string
	// Detail is the JSON object of the mode's own fields, as in `dojo think --json`.
	Detail json.RawMessage
	// Packet is the query's, with what this turn added. Pass it to the next.
	Packet Packet
}

// Think takes one turn with the thinking partner, and stores nothing. It asks the agent
// that opts names, or else the user's models. Having no model is no error. If
// every model fails, an offline reply comes beside an [ErrOutside].
func Think(ctx context.Context, q Query, opts Options) (Reply, error) {
	// The directory "/" is in no repository, so only the user's own settings apply.
	a := opts.app("/")
	partner, err := a.Partner(ctx, opts.Agent, nil)
	if err = errors.Join(err, a.Close(ctx)); err != nil {
		return Reply{}, public(ctx, err)
	}
	var history []packet.Message
	for _, m := range q.History {
		history = append(history, packet.Message(m))
	}
	thought, failure := partner.Query(ctx, q.Packet.value(), history, think.Request{
		Message: q.Message, Mode: packet.Mode(q.Mode),
		Notes: think.Notes{Stake: q.Stake, Perspectives: q.Perspectives, Decision: q.Decision, Because: q.Because},
	})
	if thought.Detail == nil {
		return Reply{}, public(ctx, failure)
	}
	for _, warning := range thought.Warnings {
		a.Warn(warning)
	}
	detail, err := json.Marshal(thought.Detail)
	return Reply{
		Mode: Mode(thought.Mode), ModeReason: thought.ModeReason, Source: thought.Source, Summary: thought.Summary,
		NextMove: thought.NextMove.Action, Detail: detail, Packet: Packet{&thought.Packet},
	}, public(ctx, errors.Join(failure, err))
}
