package modeltest

import (
	"net/http"
	"time"
)

type action int

const (
	think action = iota
	say
	shell
	write
	mcp
	fail
	hang
)

// A Step is one thing that the model does. Each step but [Think] answers one request.
type Step struct {
	action     action
	text, path string
	status     int
	resets     time.Time
	// once limits a failure to one request, and cut ends a reply at the limit on tokens.
	once, cut bool
}

// Think adds reasoning to the reply of the next step.
func Think(text string) Step { return Step{action: think, text: text} }

// Say replies with text, which ends the agent's run.
func Say(text string) Step { return Step{action: say, text: text} }

// Shell calls the CLI's shell tool.
func Shell(command string) Step { return Step{action: shell, text: command} }

// Write calls the CLI's own tool for writing a file. The path may be relative to
// the checkout, and the content should end in a newline.
func Write(path, content string) Step { return Step{action: write, path: path, text: content} }

// MCP has Claude Code, Codex or OpenCode call a tool of the server named dojo, with a JSON object.
func MCP(tool, input string) Step { return Step{action: mcp, path: tool, text: input} }

// Fail answers with an HTTP error: 401 for a bad login, 429 for a rate limit, 500
// for an outage. Since CLIs retry, it answers every request until [Server.Play].
func Fail(status int) Step { return Step{action: fail, status: status} }

// Quota is [Fail] for a quota that is spent until a time.
func Quota(resets time.Time) Step {
	return Step{action: fail, status: http.StatusTooManyRequests, resets: resets}
}

// Hang never answers. [Server.Hanging] tells when it is reached.
func Hang() Step { return Step{action: hang} }

// FailOnce is [Fail] for a single request.
func FailOnce(status int) Step { return Step{action: fail, status: status, once: true} }

// CutOff is [Say] for a chat completion that runs into the limit on tokens.
func CutOff(text string) Step { return Step{action: say, text: text, cut: true} }
