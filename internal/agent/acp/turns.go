package acp

import (
	"strings"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/dojo/dojo/internal/agent"
)

// longestMessage bounds the pieces that are joined into one turn.
const longestMessage = 1 << 20

// turns makes whole turns of a session's updates, which come in pieces.
type turns struct {
	rec *agent.Record
	// text is the message or thought that is still arriving.
	text strings.Builder
	kind agent.TurnKind
	id   protocol.MessageId

	calls map[protocol.ToolCallId]*toolCall
}

func newTurns(rec *agent.Record) *turns {
	return &turns{rec: rec, calls: map[protocol.ToolCallId]*toolCall{}}
}

func (t *turns) add(u protocol.SessionUpdate) {
	switch {
	case u.AgentMessageChunk != nil:
		t.piece(agent.Text, u.AgentMessageChunk.MessageId, u.AgentMessageChunk.Content)
	case u.AgentThoughtChunk != nil:
		t.piece(agent.Thinking, u.AgentThoughtChunk.MessageId, u.AgentThoughtChunk.Content)
	case u.ToolCall != nil:
		t.flush()
		t.calls[u.ToolCall.ToolCallId] = newToolCall(u.ToolCall)
		t.report(t.calls[u.ToolCall.ToolCallId])
	case u.ToolCallUpdate != nil:
		c := u.ToolCallUpdate
		t.report(t.amend(protocol.ToolCallUpdate{
			ToolCallId: c.ToolCallId, Name: c.Name, Title: c.Title, Kind: c.Kind, Status: c.Status,
			Locations: c.Locations, RawInput: c.RawInput, RawOutput: c.RawOutput, Content: c.Content,
		}))
	}
}

func (t *turns) piece(kind agent.TurnKind, message *protocol.MessageId, content protocol.ContentBlock) {
	id := t.id
	if message != nil {
		id = *message
	}
	if kind != t.kind || id != t.id || t.text.Len() > longestMessage {
		t.flush()
	}
	t.kind, t.id = kind, id
	t.text.WriteString(textOf(content))
}

// flush records the text that has arrived.
func (t *turns) flush() {
	text := t.text.String()
	t.text.Reset()
	if t.kind == agent.Text && strings.TrimSpace(text) != "" {
		t.rec.Final = text
	}
	t.rec.Add(t.kind, "", text)
}

func (t *turns) amend(u protocol.ToolCallUpdate) *toolCall {
	c := t.calls[u.ToolCallId]
	if c == nil {
		c = &toolCall{}
		t.calls[u.ToolCallId] = c
	}
	c.amend(u)
	return c
}

// asked records the use of a tool that the agent wants permission for.
func (t *turns) asked(u protocol.ToolCallUpdate) *toolCall {
	c := t.amend(u)
	t.use(c)
	return c
}

// report records what a call has come to. The input of a pending one may still be arriving.
func (t *turns) report(c *toolCall) {
	begun := c.status != "" && c.status != protocol.ToolCallStatusPending
	if begun || c.command() != "" {
		t.use(c)
	}
	ended := c.status == protocol.ToolCallStatusCompleted || c.status == protocol.ToolCallStatusFailed
	if ended && !c.answered {
		t.flush()
		t.rec.Add(agent.ToolResult, c.tool, c.result())
		// Drop its input and output, which may be large.
		*c = toolCall{tool: c.tool, kind: c.kind, used: true, answered: true}
	}
}

func (t *turns) use(c *toolCall) {
	if !c.used {
		t.flush()
		c.used, c.tool = true, c.label()
		t.rec.Add(agent.ToolUse, c.tool, c.subject())
	}
}

// textOf is "" for an image or a sound.
func textOf(content protocol.ContentBlock) string {
	switch {
	case content.Text != nil:
		return content.Text.Text
	case content.ResourceLink != nil:
		return content.ResourceLink.Uri
	}
	return ""
}
