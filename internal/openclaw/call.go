// Package openclaw is the binary's side of the OpenClaw plugin: it writes the
// plugin out, and answers the calls that the plugin passes on. What a chat
// command or a tool does is not decided here, but in the plan folder.
package openclaw

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/plan/chat"
	"github.com/dojo/dojo/internal/plan/tool"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/llm"
)

// maxArgs is the length at which OpenClaw silently truncates a command's arguments, in UTF-16 units.
const maxArgs = 4096

// A request opens an exchange, whose other side is plugins/openclaw/call.js.
// Installed copies of that outlive an upgrade, so fields may only be added.
type request struct {
	Command *command
	Tool    *struct {
		Name  string
		Input json.RawMessage
	}
	Prompt bool
	// HostDir is OpenClaw's state directory, and StateDir the plugin's setting.
	HostDir, StateDir string
}

type command struct {
	// Args may have been cut. Body is the whole message, from its slash on.
	Args, Body, Conversation string
	HasModel                 bool
}

// A message is a line to the plugin: any number of questions, and then the answer.
type message struct {
	Question *question `json:"question,omitempty"`
	Answer   *answer   `json:"answer,omitempty"`
}

type answer struct {
	Text          string          `json:"text,omitempty"`
	ContinueAgent bool            `json:"continueAgent,omitempty"`
	Result        json.RawMessage `json:"result,omitempty"`
	Error         string          `json:"error,omitempty"`
}

// An exchange is the two streams of one call.
type exchange struct {
	in  *json.Decoder
	out *json.Encoder
}

// Answer carries out one call of the plugin. What goes wrong with the call is part of the answer.
func Answer(ctx context.Context, a *app.App, in io.Reader, out io.Writer) error {
	// The margin lets an input that is slightly too long reach the tool, which has a better error for it.
	limited := &io.LimitedReader{R: in, N: tool.MaxInput + 64<<10}
	e := exchange{json.NewDecoder(limited), json.NewEncoder(out)}
	var req request
	var reply answer
	err := e.in.Decode(&req)
	switch {
	case err == nil:
		reply, err = e.serve(ctx, a, req)
	case limited.N == 0:
		err = fault.Input("limit", "the input is longer than %d bytes", tool.MaxInput)
	default:
		err = fault.Input("usage", "cannot read the plugin's request: %w", err)
	}
	if err != nil && req.Command == nil {
		reply = answer{Error: err.Error()}
	} else if err != nil && reply.Text == "" {
		reply.Text = chat.Failure(err).Text
	}
	return e.out.Encode(message{Answer: &reply})
}

func (e exchange) serve(ctx context.Context, a *app.App, req request) (reply answer, err error) {
	dir, err := stateDir(req.HostDir, req.StateDir, a.Env)
	if err != nil {
		return reply, err
	}
	a = a.Hosted(dir)
	defer func() {
		if err := a.Close(ctx); err != nil {
			a.Warn(err.Error())
		}
	}()
	var host llm.Model
	if req.Command != nil && req.Command.HasModel {
		host = hostModel{e}
	}
	router, err := a.Chat(ctx, host)
	if err != nil {
		return reply, err
	}
	switch {
	case req.Command != nil:
		return req.Command.route(ctx, router)
	case req.Tool != nil:
		t, err := tool.Find(tool.All(router.Projects), req.Tool.Name)
		if err != nil {
			return reply, err
		}
		reply.Result, err = t.Call(ctx, req.Tool.Input)
		return reply, err
	case req.Prompt:
		reply.Text, err = router.Prompt(ctx)
		return reply, err
	}
	return reply, errors.New("the plugin asks for something that this dojo lacks: run `dojo setup openclaw` again")
}

func (c command) route(ctx context.Context, router chat.Router) (answer, error) {
	// OpenClaw drops control characters after cutting, so only the body shows every cut.
	_, whole, _ := strings.Cut(c.Body, " ")
	if max(utf16Length(c.Args), utf16Length(strings.TrimSpace(whole))) >= maxArgs {
		return answer{}, fmt.Errorf("OpenClaw cuts a command at %d characters, so keep it under that: "+
			"send the long part as an ordinary message first, and refer to it", maxArgs)
	}
	router.Conversation = c.Conversation
	reply, err := router.Route(ctx, c.Args)
	return answer{Text: reply.Text, ContinueAgent: reply.ContinueAgent}, err
}

// utf16Length is a text's length as JavaScript counts it.
func utf16Length(text string) int { return len(utf16.Encode([]rune(text))) }
