package acp

import (
	"encoding/json"
	"fmt"
	"strings"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/dojo/dojo/internal/agent"
)

// A session takes one run through the protocol: initialize, open a session, choose the model, prompt.
type session struct {
	program    agent.Program
	req        agent.Request
	rec        *agent.Record
	allowed    allowance
	countsCost bool
	peer       *peer
	turns      *turns

	id     protocol.SessionId
	logins []protocol.AuthMethod
	// prompted is false while a loaded session replays its history.
	prompted bool
	denied   []string
}

func (s *session) receive(m message) {
	switch {
	case m.Method == "":
		s.peer.deliver(m)
	case m.Method == protocol.ClientMethodSessionUpdate:
		s.update(m.Params)
	case m.ID == nil:
		// No other notification concerns dojo.
	case m.Method == protocol.ClientMethodSessionRequestPermission:
		s.peer.send(s.permit(m))
	default:
		s.peer.send(message{ID: m.ID, Error: protocol.NewMethodNotFound(m.Method)})
	}
}

// initialize offers no capability. Files and terminals that dojo served would be outside the sandbox.
func (s *session) initialize() {
	hello := protocol.InitializeRequest{ProtocolVersion: protocol.ProtocolVersionNumber}
	call(s.peer, protocol.AgentMethodInitialize, hello, s.open, s.fail)
}

func (s *session) open(hello protocol.InitializeResponse) {
	if hello.ProtocolVersion != protocol.ProtocolVersionNumber {
		cause := fmt.Sprintf("it speaks version %d of the protocol, and dojo %d", hello.ProtocolVersion, protocol.ProtocolVersionNumber)
		s.rec.Fail(agent.StartupFault(s.program.Agent, cause, "install a release of it that speaks dojo's"))
		return
	}
	s.logins = hello.AuthMethods
	can := hello.AgentCapabilities
	if s.req.Previous != nil {
		s.reopen(can)
		return
	}
	request := protocol.NewSessionRequest{Cwd: s.req.Dir, McpServers: s.servers()}
	call(s.peer, protocol.AgentMethodSessionNew, request, func(opened protocol.NewSessionResponse) {
		s.id = opened.SessionId
		if can.LoadSession || can.SessionCapabilities.Resume != nil {
			s.rec.Session = string(s.id)
		}
		s.chooseModel(opened.ConfigOptions)
	}, s.fail)
}

// reopen goes on with the last conversation. If that crashes, [agent.Run] starts afresh.
func (s *session) reopen(can protocol.AgentCapabilities) {
	s.rec.Ready()
	s.id = protocol.SessionId(s.req.Previous.Session)
	switch {
	case can.SessionCapabilities.Resume != nil:
		request := protocol.ResumeSessionRequest{SessionId: s.id, Cwd: s.req.Dir, McpServers: s.servers()}
		resumed := func(r protocol.ResumeSessionResponse) { s.chooseModel(r.ConfigOptions) }
		call(s.peer, protocol.AgentMethodSessionResume, request, resumed, s.crash)
	case can.LoadSession:
		request := protocol.LoadSessionRequest{SessionId: s.id, Cwd: s.req.Dir, McpServers: s.servers()}
		loaded := func(r protocol.LoadSessionResponse) { s.chooseModel(r.ConfigOptions) }
		call(s.peer, protocol.AgentMethodSessionLoad, request, loaded, s.crash)
	default:
		s.giveUp("cannot resume a conversation")
	}
}

func (s *session) servers() []protocol.McpServer {
	if s.req.Tools == nil {
		return []protocol.McpServer{}
	}
	own := protocol.McpServerStdio{Name: "dojo", Command: s.req.Tools.Program, Args: s.req.Tools.Args(), Env: []protocol.EnvVariable{}}
	return []protocol.McpServer{{Stdio: &own}}
}

func (s *session) prompt() {
	s.rec.Ready()
	s.prompted = true
	request := protocol.PromptRequest{SessionId: s.id, Prompt: []protocol.ContentBlock{protocol.TextBlock(s.req.FullMessage())}}
	call(s.peer, protocol.AgentMethodSessionPrompt, request, s.finish, s.fail)
}

// update passes over what it cannot read, which may be from a later version of the protocol.
func (s *session) update(params json.RawMessage) {
	var n protocol.SessionNotification
	if err := json.Unmarshal(params, &n); err != nil || !s.prompted || n.SessionId != s.id {
		return
	}
	if usage := n.Update.UsageUpdate; usage == nil {
		s.turns.add(n.Update)
	} else if s.countsCost && usage.Cost != nil && usage.Cost.Currency == "USD" {
		s.rec.SessionCost(usage.Cost.Amount)
	}
}

func (s *session) finish(r protocol.PromptResponse) {
	s.turns.flush()
	if r.Usage != nil {
		// Some agents, OpenCode among them, count only their last request.
		tokens := r.Usage.TotalTokens
		if cached := r.Usage.CachedReadTokens; cached != nil {
			tokens -= *cached
		}
		s.rec.TokensAtLeast(tokens)
	}
	if r.StopReason != protocol.StopReasonEndTurn {
		s.giveUp(fmt.Sprintf("stopped early, for the reason %q", r.StopReason))
		return
	}
	detail := ""
	if len(s.denied) > 0 {
		detail = "the agent was denied " + strings.Join(s.denied, ", ")
	}
	s.rec.Done(detail)
	s.peer.input.End()
}

// fail ends the run at an error, which may be a fault of the provider.
func (s *session) fail(e *protocol.RequestError) {
	s.turns.flush()
	if f, ok := s.classify(e); ok {
		s.rec.Fail(f)
		return
	}
	s.crash(e)
}

func (s *session) crash(e *protocol.RequestError) { s.giveUp("failed: " + describe(e)) }

// giveUp ends the run as a crash. Closing the agent's input tells it to exit.
func (s *session) giveUp(what string) {
	s.rec.End(agent.Crashed, s.program.Agent+" "+what)
	s.peer.input.End()
}
