package acp

import (
	"cmp"
	"encoding/json"
	"strings"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/dojo/dojo/internal/agent"
)

// A toolCall is what the agent has said so far of one use of a tool.
type toolCall struct {
	name, title   string
	kind          protocol.ToolKind
	status        protocol.ToolCallStatus
	locations     []protocol.ToolCallLocation
	input, output json.RawMessage
	content       []protocol.ToolCallContent

	// used and answered say which of its two turns are recorded, and tool is their [agent.Turn.Tool].
	used, answered bool
	tool           string
}

func newToolCall(u *protocol.SessionUpdateToolCall) *toolCall {
	c := &toolCall{
		title: u.Title, kind: u.Kind, status: u.Status, locations: u.Locations,
		input: u.RawInput, output: u.RawOutput, content: u.Content,
	}
	if u.Name != nil {
		c.name = *u.Name
	}
	return c
}

func (c *toolCall) amend(u protocol.ToolCallUpdate) {
	patch(&c.name, u.Name)
	patch(&c.title, u.Title)
	patch(&c.kind, u.Kind)
	patch(&c.status, u.Status)
	patch(&c.locations, u.Locations)
	patch(&c.input, u.RawInput)
	patch(&c.output, u.RawOutput)
	patch(&c.content, u.Content)
}

func patch[T any](field *T, change protocol.Patch[T]) {
	if value, set := change.Value(); set {
		*field = value
	}
}

// label names the tool. Few agents give a name, and a title is often the command or the file.
func (c *toolCall) label() string {
	if c.kind == "" || c.kind == protocol.ToolKindOther {
		return cmp.Or(c.name, c.title, "tool")
	}
	return cmp.Or(c.name, string(c.kind))
}

func (c *toolCall) command() string {
	var input struct{ Command string }
	_ = json.Unmarshal(c.input, &input) // Input of any other shape has none.
	return input.Command
}

// subject is the text of the turn that uses the tool.
func (c *toolCall) subject() string {
	switch c.kind {
	case protocol.ToolKindRead, protocol.ToolKindEdit, protocol.ToolKindDelete, protocol.ToolKindMove:
		if len(c.locations) > 0 {
			return c.locations[0].Path
		}
	default:
	}
	return cmp.Or(agent.ToolText(c.input), c.title)
}

// result is what the agent shows of the tool's output, or else that output as it is.
func (c *toolCall) result() string {
	var parts []string
	for _, part := range c.content {
		if part.Content != nil {
			parts = append(parts, textOf(part.Content.Content))
		} else if part.Diff != nil {
			parts = append(parts, "changed "+part.Diff.Path)
		}
	}
	return cmp.Or(strings.Join(parts, "\n"), string(c.output), string(c.status))
}
