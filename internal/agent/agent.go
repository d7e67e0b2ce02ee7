// Package agent chooses and drives coding agents. The postures and prompts that one is
// given, the adapter of each CLI, the user's consent to spend and the supervision of one
// run belong here. Tasks, checkouts and any verdict on an agent's work do not.
package agent

import (
	"time"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A Request is one run of an agent in a checkout.
type Request struct {
	// Dir is the checkout. Scratch is a directory outside it for the run's own
	// files, which stays the same when a conversation is resumed.
	Dir, Scratch string
	// Env is its environment, to which those of UserEnv that the CLI needs are added. The CLI is looked up on its PATH.
	Env, UserEnv []string

	// Model is the one to use, or "" for the agent's own choice. [WithModel] fills it in.
	Model string
	// System holds the standing rules and Prompt the whole task.
	System, Prompt string
	// Previous, if set, is the run whose conversation goes on, with Followup as
	// the next message. An agent that cannot resume starts again from Prompt.
	Previous *Result
	Followup string

	// Tools, if set, are dojo's own, for a CLI that can be given an MCP server.
	Tools *Tools
	// Web lets the agent fetch from the web.
	Web bool
	// Policy, if set, confines the agent. What the CLI needs is added to it.
	Policy *sandbox.Policy
	// Secrets masks what is recorded. If it is empty, the secrets in Env are masked.
	Secrets proc.Masker
	// Mark tags every process of the run, so that they can be found after a crash.
	Mark string

	// The run is stopped at these limits. Zero is no limit.
	Timeout, IdleTimeout time.Duration
	BudgetUSD            float64
	BudgetTokens         int64

	// OnTurn, if set, gets each turn as it arrives, from one goroutine at a time.
	OnTurn func(Turn)
}

// Tools say how an agent reaches the tools that dojo serves it. The server is
// dojo's own process, since a confined agent's children cannot write to git.
type Tools struct {
	// Program is the dojo binary, which relays between its standard streams and Socket.
	Program, Socket string
}

// SocketVariable names the socket in an agent's environment, for a CLI that starts `dojo mcp` itself.
const SocketVariable = "DOJO_MCP_SOCKET"

// Args returns the arguments that make Program an MCP server.
func (t Tools) Args() []string { return []string{"mcp", "--socket", t.Socket} }

// A TurnKind is the sort of thing that happened in a conversation.
type TurnKind string

// The kinds of turn.
const (
	Thinking   TurnKind = "thinking"
	Text       TurnKind = "text"
	ToolUse    TurnKind = "tool_use"
	ToolResult TurnKind = "tool_result"
)

// A Turn is one step of a conversation, cut to size and with secrets masked.
type Turn struct {
	Kind TurnKind `json:"kind"`
	// Text of a tool use is its command or file where it has one, else its input as JSON.
	Text string `json:"text"`
	Tool string `json:"tool"`

	// Cwd is where the agent's shell stands after this turn.
	Cwd string `json:"-"`
	// Tokens is what the run has used so far: an estimate, if the CLI says so only at the end.
	Tokens int64 `json:"-"`
}

// An Ending says why a run ended. None of them is a verdict on the work.
type Ending string

const (
	// Finished means that the agent said it was done.
	Finished Ending = "finished"
	// Crashed means that the CLI ended with an error, or with no final event.
	Crashed Ending = "crashed"
	// TimedOut means that the run passed its total or its idle timeout.
	TimedOut Ending = "timed out"
	// OverBudget means that the run spent its dollars or tokens.
	OverBudget Ending = "over budget"
	// Interrupted means that the caller's context ended.
	Interrupted Ending = "interrupted"
	// Faulted means that the provider failed, or a [Program] could not start: see [Result.Fault].
	Faulted Ending = "provider fault"
)

// A Result is what is known of a run once all its processes are gone.
type Result struct {
	Ending Ending
	// Detail explains the ending in a sentence. After Finished it is empty,
	// unless the CLI says that it denied the agent a tool.
	Detail string
	Fault  *Fault
	// Final is the agent's last message, cut to [MaxText] and with secrets masked.
	Final string
	// whole is Final before it was cut and masked.
	whole string
	// Session names the conversation, if the CLI can resume it.
	Session string

	// CostUSD and Tokens are this run's alone. CostUSD is nil when it was not reported.
	// Tokens counts output, and input that did not come from the provider's cache.
	CostUSD *float64
	Tokens  int64
	// SessionUSD and SessionTokens are the totals of the whole conversation, from
	// a CLI that reports nothing else. A resumed run subtracts them from its own.
	SessionUSD    float64
	SessionTokens int64

	// Refusals say what the sandbox kept from the agent, and how to allow it.
	Refusals []string
}

// Whole returns the agent's last message, neither cut nor masked.
func (r Result) Whole() string { return r.whole }

// A FaultKind is a way in which a provider fails whatever the task.
type FaultKind string

// The kinds of provider fault.
const (
	Login  FaultKind = "login"
	Quota  FaultKind = "quota"
	Outage FaultKind = "outage"
	// Startup means that a [Program] never got as far as its task.
	Startup FaultKind = "startup"
)

// A Fault is a failure of the provider, not of the agent's work.
type Fault struct {
	Kind FaultKind
	// Message gives the cause and the fix.
	Message string
	// ResetsAt is when a quota returns, if the provider says.
	ResetsAt time.Time
}

// A Provider describes an agent CLI as it is installed here.
type Provider struct {
	Name     string `json:"name"`
	Found    bool   `json:"found"`
	LoggedIn bool   `json:"logged_in"`
	// Billing says what a run is charged to.
	Billing string `json:"billing"`
	// Fix says how to make it usable, when it is not.
	Fix string `json:"fix"`
}
