package modeltest

import (
	"cmp"
	"fmt"
	"net/http"
)

// A toolset has one CLI's names for its tools, and for the field that holds a file's path.
type toolset struct{ shell, write, path, mcpPrefix string }

func claudeTools() toolset   { return toolset{"Bash", "Write", "file_path", "mcp__dojo__"} }
func openCodeTools() toolset { return toolset{"bash", "write", "filePath", "dojo_"} }

// anthropicReply speaks Anthropic's Messages API.
func (tools toolset) anthropicReply(w http.ResponseWriter, r reply) {
	event(w, "message_start", object{"message": object{
		"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": "claude-opus-5-6", "content": []object{},
		"usage": object{"input_tokens": InputTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": 1},
	}})
	index := 0
	block := func(start object, deltas ...object) {
		event(w, "content_block_start", object{"index": index, "content_block": start})
		for _, delta := range deltas {
			event(w, "content_block_delta", object{"index": index, "delta": delta})
		}
		event(w, "content_block_stop", object{"index": index})
		index++
	}
	call := func(tool string, input string) {
		block(object{"type": "tool_use", "id": "toolu_" + r.id, "name": tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": input})
	}
	if r.thought != "" {
		block(object{"type": "thinking", "thinking": "", "signature": ""},
			object{"type": "thinking_delta", "thinking": r.thought}, object{"type": "signature_delta", "signature": "c2ln"})
	}
	reason := "tool_use"
	switch r.action {
	case shell:
		call(tools.shell, object{"command": r.text}.String())
	case write:
		call(tools.write, object{tools.path: r.path, "content": r.text}.String())
	case mcp:
		call(tools.mcpPrefix+r.path, r.text)
	default:
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.text})
		reason = "end_turn"
	}
	event(w, "message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{"output_tokens": OutputTokens}})
	event(w, "message_stop", object{})
}

func anthropicError(w http.ResponseWriter, r reply) {
	if !r.resets.IsZero() {
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(r.resets.Unix()))
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
	}
	kind := map[int]string{400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}[r.status]
	problem := object{"type": cmp.Or(kind, "api_error"), "message": http.StatusText(r.status)}
	refuse(w, r.status, object{"type": "error", "error": problem})
}
