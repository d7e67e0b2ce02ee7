package supervisor

import (
	"context"
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/think"
)

const librarianID = "librarian"

// An Answer is a route, and what the agent at its end said.
type Answer struct {
	Route
	// Reply is the thinking partner's, and nil if the librarian answered.
	*think.Reply
	Excerpts []Excerpt `json:"excerpts"`
}

// A Supervisor hands a message to the agent that suits it.
type Supervisor struct {
	Librarian Librarian
	// Warn is told of failures that leave an answer possible.
	Warn func(string)
}

// Ask answers text. Only a turn of the thinking partner's is added to the thread.
// As with [think.Thread.Say], there may be both a reply and an error.
func (s Supervisor) Ask(ctx context.Context, thread *think.Thread, text string) (Answer, error) {
	if err := think.CheckText("the message", text); err != nil {
		return Answer{}, err
	}
	if strings.TrimSpace(text) == "" {
		return Answer{}, fault.Input("usage", "there is nothing to route: say what you want to ask")
	}
	var attrs trace.Attrs
	ctx, end := trace.Start(trace.Record(ctx), trace.Routing, &attrs)
	chosen, unrouted := route(ctx, thread.Models, thread.Models.Keys.Mask(text))
	attrs = trace.Attrs{Agent: chosen.AgentID, Confidence: chosen.Confidence, Reason: chosen.Reasoning}
	end()

	answer := Answer{Route: chosen, Excerpts: []Excerpt{}}
	var err error
	if chosen.AgentID == librarianID {
		ctx, finish := trace.Activity(ctx, trace.Attrs{Agent: librarianID})
		answer.Excerpts, err = s.Librarian.Search(ctx, text, s.Warn)
		finish(fmt.Sprintf("%d excerpts", len(answer.Excerpts)), err)
	} else {
		var reply think.Reply
		reply, err = thread.Say(ctx, think.Request{Message: text})
		if reply.Detail != nil {
			answer.Reply = &reply
		}
	}
	if unrouted != nil && err == nil {
		s.Warn("routed by keywords, since " + unrouted.Error())
	}
	return answer, err
}
