package codex

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/agent"
)

// An event is one line of `codex exec --json`.
type event struct {
	Type    string
	Thread  string `json:"thread_id"`
	Item    item
	Message string
	Error   struct{ Message string }
	// Usage is the whole conversation's, and its input includes what was cached.
	Usage struct {
		Input  int64 `json:"input_tokens"`
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

type item struct {
	ID, Type, Status    string
	Text, Command       string
	Output              string `json:"aggregated_output"`
	Changes             []struct{ Path string }
	Server, Tool, Query string
	Arguments           json.RawMessage
	Result              struct{ Content []struct{ Text string } }
	Error               struct{ Message string }
}

// A stream follows the events of one run.
type stream struct {
	rec *agent.Record
	// open holds the items that have started and not completed.
	open     map[string]bool
	loginFix string
}

func newStream(req agent.Request, rec *agent.Record) *stream {
	return &stream{rec: rec, open: map[string]bool{}, loginFix: readProvider(req.Env).loginFix()}
}

func (s *stream) handle(e event) {
	switch e.Type {
	case "thread.started":
		s.rec.Session = e.Thread
	case "item.started", "item.completed":
		s.item(e.Item, e.Type == "item.completed")
	case "turn.completed":
		s.rec.SessionTokens(e.Usage.Input - e.Usage.Cached + e.Usage.Output)
		s.rec.Done("")
	case "error":
		// Codex retries after such a line, which helps with anything but a bad login or model.
		if f, ok := classify(e.Message, s.loginFix, time.Now()); ok && (f.Kind == agent.Login || f.Kind == agent.Startup) {
			s.rec.Fail(f)
		}
	case "turn.failed":
		if f, ok := classify(e.Error.Message, s.loginFix, time.Now()); ok {
			s.rec.Fail(f)
		} else {
			s.rec.End(agent.Crashed, "codex failed: "+e.Error.Message)
		}
	}
}

func (s *stream) item(it item, completed bool) {
	tool, input, output := it.asTool()
	switch {
	case it.Type == "reasoning" && completed:
		s.rec.Add(agent.Thinking, "", it.Text)
	case it.Type == "agent_message" && completed:
		s.rec.Final = it.Text
		s.rec.Add(agent.Text, "", it.Text)
	case tool != "":
		// Some items are reported only when they are complete.
		if !s.open[it.ID] {
			s.open[it.ID] = true
			s.rec.Add(agent.ToolUse, tool, input)
		}
		if completed {
			delete(s.open, it.ID)
			s.rec.Add(agent.ToolResult, tool, output)
		}
	}
}

// asTool describes an item as a use of a tool. The name is empty if it is none.
func (it item) asTool() (name, input, output string) {
	var parts []string
	switch it.Type {
	case "command_execution":
		return "shell", it.Command, it.Output
	case "file_change":
		for _, change := range it.Changes {
			parts = append(parts, change.Path)
		}
		return "apply_patch", strings.Join(parts, "\n"), it.Status
	case "web_search":
		return "web_search", it.Query, it.Status
	case "mcp_tool_call":
		for _, content := range it.Result.Content {
			parts = append(parts, content.Text)
		}
		return it.Server + "." + it.Tool, string(it.Arguments), cmp.Or(it.Error.Message, strings.Join(parts, "\n"))
	}
	return "", "", ""
}
