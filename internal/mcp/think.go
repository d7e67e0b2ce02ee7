package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

type thinkInput struct {
	Message      string   `json:"message,omitempty"`
	SessionID    string   `json:"session_id,omitempty" jsonschema:"to go on with a session"`
	Mode         string   `json:"mode,omitempty" jsonschema:"Mirror, Scout, Gardener or Implementation; default: by the message"`
	Stake        string   `json:"stake,omitempty"`
	Perspectives []string `json:"perspectives,omitempty"`
	Decide       string   `json:"decide,omitempty" jsonschema:"a decision of the user's, to record"`
	Because      string   `json:"because,omitempty"`
}

func (s *server) addThink() {
	define(s, "dojo_think", writes, "Take one turn with the user's thinking partner, in a saved session.", s.think)
}

func (s *server) think(ctx context.Context, _ *sdk.CallToolRequest, in thinkInput) (none think.Reply, err error) {
	req := think.Request{
		Message: in.Message,
		Notes:   think.Notes{Stake: in.Stake, Perspectives: in.Perspectives, Decision: in.Decide, Because: in.Because},
	}
	if in.Mode != "" {
		if req.Mode, err = packet.ParseMode(in.Mode); err != nil {
			return none, err
		}
	}
	if req.Empty() {
		return none, fault.Input("usage", "there is nothing to think about: give a message")
	}
	return withApp(ctx, s, func(a *app.App) (think.Reply, error) {
		partner, err := a.Partner(ctx, "", nil)
		if err != nil {
			return none, err
		}
		thread, err := partner.Open(in.SessionID, true)
		if err != nil {
			return none, err
		}
		return thread.Say(ctx, req)
	})
}
