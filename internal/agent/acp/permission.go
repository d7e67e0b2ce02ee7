package acp

import (
	"encoding/json"
	"slices"

	protocol "github.com/coder/acp-go-sdk"
)

// An allowance says which tools a run may use. The sandbox bounds what they can do.
type allowance int

const (
	noTools allowance = iota
	noWeb
	allTools
)

func (a allowance) covers(kind protocol.ToolKind) bool {
	if a == noWeb {
		return kind != protocol.ToolKindFetch
	}
	return a == allTools
}

// permit answers a request for permission.
func (s *session) permit(m message) message {
	var asked protocol.RequestPermissionRequest
	if err := json.Unmarshal(m.Params, &asked); err != nil {
		return message{ID: m.ID, Error: protocol.NewInvalidParams(err.Error())}
	}
	call := s.turns.asked(asked.ToolCall)
	// An agent may save a lasting answer, so one for this call alone comes first.
	wanted := []protocol.PermissionOptionKind{protocol.PermissionOptionKindAllowOnce, protocol.PermissionOptionKindAllowAlways}
	if !s.allowed.covers(call.kind) {
		wanted = []protocol.PermissionOptionKind{protocol.PermissionOptionKindRejectOnce, protocol.PermissionOptionKindRejectAlways}
		if !slices.Contains(s.denied, call.tool) {
			s.denied = append(s.denied, call.tool)
		}
	}
	result, _ := json.Marshal(protocol.RequestPermissionResponse{Outcome: pick(asked.Options, wanted)}) // It holds only strings.
	return message{ID: m.ID, Result: result}
}

func pick(options []protocol.PermissionOption, wanted []protocol.PermissionOptionKind) protocol.RequestPermissionOutcome {
	for _, kind := range wanted {
		for _, option := range options {
			if option.Kind == kind {
				return protocol.NewRequestPermissionOutcomeSelected(option.OptionId)
			}
		}
	}
	return protocol.NewRequestPermissionOutcomeCancelled()
}
