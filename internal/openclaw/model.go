package openclaw

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dojo/dojo/internal/sys/llm"
)

// modelDeadline allows for a model that reasons at length.
const modelDeadline = 2 * time.Minute

// A hostModel is the model that the chat runs on. The plugin asks it, with no tools, so dojo never sees its key.
type hostModel struct{ exchange }

type question struct {
	System    string `json:"system"`
	Prompt    string `json:"prompt"`
	TimeoutMS int64  `json:"timeoutMs"`
}

func (hostModel) Name() string { return "OpenClaw" }

func (m hostModel) Complete(_ context.Context, req llm.Request) (llm.Completion, error) {
	var got struct {
		Text, StopReason, Error string
		Usage                   struct {
			TotalTokens int64
			CostUSD     *float64
		}
	}
	timeout := max(req.Timeout, modelDeadline)
	err := m.out.Encode(message{Question: &question{System: req.System, Prompt: req.Prompt, TimeoutMS: timeout.Milliseconds()}})
	if err == nil {
		err = m.in.Decode(&got)
	}
	switch {
	case got.Error != "":
		err = errors.New(got.Error)
	case got.StopReason == "error" || got.StopReason == "aborted":
		err = fmt.Errorf("its model ended with %q: the gateway's log has the cause", got.StopReason)
	}
	return llm.Completion{
		Text:    got.Text,
		CutOff:  got.StopReason == "length",
		Tokens:  got.Usage.TotalTokens,
		CostUSD: got.Usage.CostUSD,
	}, err
}
