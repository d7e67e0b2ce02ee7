package modeltest

import (
	"net/http"
	"strings"
)

// responsesReply speaks OpenAI's Responses API, with Codex's tools.
func responsesReply(w http.ResponseWriter, r reply) {
	event(w, "response.created", object{"response": object{"id": "resp_" + r.id}})
	index := 0
	item := func(item object) {
		event(w, "response.output_item.done", object{"output_index": index, "item": item})
		index++
	}
	if r.thought != "" {
		item(object{"type": "reasoning", "id": "rs_" + r.id, "summary": []object{{"type": "summary_text", "text": r.thought}}})
	}
	switch r.action {
	case shell:
		arguments := object{"cmd": r.text}.String()
		item(object{"type": "function_call", "call_id": "call_" + r.id, "name": "exec_command", "arguments": arguments})
	case mcp:
		item(object{"type": "function_call", "call_id": "call_" + r.id, "namespace": "mcp__dojo", "name": r.path, "arguments": r.text})
	case write:
		added := strings.ReplaceAll(strings.TrimSuffix(r.text, "\n"), "\n", "\n+")
		patch := "*** Begin Patch\n*** Add File: " + r.path + "\n+" + added + "\n*** End Patch\n"
		item(object{"type": "custom_tool_call", "call_id": "call_" + r.id, "name": "apply_patch", "input": patch})
	default:
		content := []object{{"type": "output_text", "text": r.text}}
		item(object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": content})
	}
	event(w, "response.completed", object{"response": object{"id": "resp_" + r.id, "usage": object{
		"input_tokens": InputTokens + CachedTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
		"output_tokens": OutputTokens, "total_tokens": InputTokens + CachedTokens + OutputTokens,
	}}})
}

func responsesError(w http.ResponseWriter, r reply) {
	problem := object{"type": "error", "message": http.StatusText(r.status)}
	if !r.resets.IsZero() {
		problem["type"], problem["plan_type"], problem["resets_at"] = "usage_limit_reached", "plus", r.resets.Unix()
	}
	refuse(w, r.status, object{"error": problem})
}
