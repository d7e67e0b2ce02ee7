package agent

import (
	"context"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/llm"
)

// modelDeadline is longer than a server's, since a CLI can take twenty seconds to start.
const modelDeadline = 2 * time.Minute

// AsModel returns an agent as a model, whose every call starts from the request base.
func AsModel(adapter Adapter, base Request) (llm.Model, error) {
	responder, ok := adapter.(Responder)
	if !ok {
		return nil, fault.Input(CodeUnusable, "the agent %s cannot stand in for a model", adapter.Name())
	}
	return model{responder, base}, nil
}

type model struct {
	responder Responder
	base      Request
}

func (m model) Name() string { return m.responder.Name() }

func (m model) Complete(ctx context.Context, req llm.Request) (llm.Completion, error) {
	run := m.base
	run.System, run.Prompt, run.Timeout = req.System, req.Prompt, max(req.Timeout, modelDeadline)
	result, err := Reply(ctx, m.responder, run)
	return llm.Completion{Text: result.Final, Tokens: result.Tokens, CostUSD: result.CostUSD}, err
}
