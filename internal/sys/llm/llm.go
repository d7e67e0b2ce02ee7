// Package llm asks language models for text or JSON. It tries them in order,
// checks each reply, and gives a model one chance to repair a bad one.
package llm

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/trace"
)

// ErrNoModel is the answer of a [Client] that has no model to ask.
var ErrNoModel = errors.New("no model is connected")

// repairPrompt takes the first prompt, the reply to it and what was wrong with that.
//
//go:embed repair.txt
var repairPrompt string

// A Request is one question.
type Request struct {
	System, Prompt string
	// JSON asks for one JSON object. The prompts must then say "JSON" and show
	// its shape, as the providers require. [AskJSON] sets it.
	JSON bool
	// Temperature is 0.7 if zero, and goes only to models that take one.
	Temperature float64
	// MaxTokens bounds the reply, and is 8000 if zero.
	MaxTokens int64
	// Timeout lengthens a model's own deadline for each call.
	Timeout time.Duration
	// Check, if set, refuses a reply with an error that tells the model what to repair.
	Check func(text string) error
}

// A Model answers one request within its own deadline. The [Client] checks the reply.
type Model interface {
	Name() string
	Complete(ctx context.Context, req Request) (Completion, error)
}

// A Completion is what one call gave.
type Completion struct {
	Text string
	// CutOff says that the reply ran into the limit on tokens.
	CutOff bool
	Tokens int64
	// CostUSD is nil when it is unknown.
	CostUSD *float64
}

// An Answer is a reply that passed its check.
type Answer struct {
	Text string
	// Source is the name of the model that gave it.
	Source string
	// Failures says why each model before that one gave none.
	Failures []string
}

// A Client asks its models in order. Each call is a [trace.ToolInvocation] with its tokens and cost.
type Client struct {
	Models []Model
	// Hint says how to connect a model, when there is none.
	Hint string
	// Keys hides the providers' keys, in what is sent and in what comes back.
	Keys proc.Masker
}

// Ask returns the first good reply. If every model fails, the error names each cause.
func (c *Client) Ask(ctx context.Context, req Request) (Answer, error) {
	if len(c.Models) == 0 {
		return Answer{}, ErrNoModel
	}
	req.Prompt = c.Keys.Mask(req.Prompt)
	var failures []string
	for _, model := range c.Models {
		text, err := c.askOne(ctx, model, req)
		if err == nil {
			return Answer{text, model.Name(), failures}, nil
		}
		if ctx.Err() != nil {
			return Answer{}, fmt.Errorf("waiting for %s: %w", model.Name(), context.Cause(ctx))
		}
		cause := c.Keys.Mask(err.Error())
		trace.Event(ctx, trace.Error, trace.Attrs{Model: model.Name(), Error: cause})
		failures = append(failures, model.Name()+": "+cause)
	}
	return Answer{}, fault.Outside("model", "no model answered:\n  %s", strings.Join(failures, "\n  "))
}

// askOne returns a model's reply, and asks for one repair if the first is unusable.
func (c *Client) askOne(ctx context.Context, model Model, req Request) (string, error) {
	for repairing := false; ; repairing = true {
		got, err := completeTraced(ctx, model, req, repairing)
		if err != nil {
			return "", err
		}
		text := unwrap(c.Keys.Mask(got.Text), req.JSON)
		problem := checkReply(req, text, got.CutOff)
		if problem == nil {
			return text, nil
		}
		if repairing {
			return "", fmt.Errorf("its reply was still unusable after one repair: %w", problem)
		}
		req.Prompt = fmt.Sprintf(repairPrompt, req.Prompt, text, problem)
	}
}

// completeTraced makes one call, and records its tokens and cost even if it fails.
func completeTraced(ctx context.Context, model Model, req Request, repairing bool) (Completion, error) {
	attrs := trace.Attrs{Model: model.Name()}
	_, end := trace.Start(ctx, trace.ToolInvocation, &attrs)
	got, err := model.Complete(ctx, req)
	attrs.Tokens, attrs.CostUSD = got.Tokens, got.CostUSD
	if repairing {
		attrs.Reason = "repair"
	}
	end()
	return got, err
}

// checkReply says what the model has to repair, if anything.
func checkReply(req Request, text string, cutOff bool) error {
	switch {
	case cutOff:
		return errors.New("it was cut off for being too long")
	case text == "":
		return errors.New("it was blank")
	case req.Check != nil:
		return req.Check(text)
	}
	return nil
}
