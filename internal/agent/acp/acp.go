// Package acp drives any agent that speaks the Agent Client Protocol on its standard streams.
package acp

import (
	"context"

	"github.com/dojo/dojo/internal/agent"
)

type adapter struct{ agent.Program }

// New returns the adapter for an [agents.NAME] table that has `acp`.
func New(name string, argv []string) agent.Adapter {
	return adapter{agent.Program{Agent: name, Setting: "acp", Args: argv}}
}

// ReportsCost is false for an agent that dojo does not know, since the protocol leaves a cost optional.
func (a adapter) ReportsCost() bool { return isOpenCode(a.Args) }

func (a adapter) Needs(env []string) agent.Needs {
	n := a.Program.Needs(env)
	if isOpenCode(a.Args) {
		return withOpenCode(n, env)
	}
	return n
}

func (a adapter) Launch(_ context.Context, req agent.Request, rec *agent.Record) (agent.Launch, error) {
	if req.Web {
		return a.launch(req, rec, allTools)
	}
	return a.launch(req, rec, noWeb)
}

// LaunchReply implements [agent.Responder]. The protocol cannot take away a tool
// that the agent uses without asking, so the caller has to confine it.
func (a adapter) LaunchReply(req agent.Request, rec *agent.Record) (agent.Launch, error) {
	return a.launch(req, rec, noTools)
}

func (a adapter) launch(req agent.Request, rec *agent.Record, allowed allowance) (agent.Launch, error) {
	s := &session{
		program: a.Program, req: req, rec: rec, allowed: allowed, countsCost: a.ReportsCost(),
		peer: &peer{input: agent.NewInput()}, turns: newTurns(rec),
	}
	s.initialize()
	l := agent.Launch{
		Args: a.Args, Env: req.Env, Stdin: s.peer.input, CountsLate: true,
		Stdout:  agent.Events(s.receive),
		Exit:    func(int) { s.turns.flush() },
		Program: &a.Program, Handshake: true,
	}
	if isOpenCode(a.Args) {
		return forOpenCode(l, req, allowed)
	}
	return l, nil
}
