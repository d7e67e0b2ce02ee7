package modeltest

import (
	"fmt"
	"net/http"
)

// geminiReply speaks Gemini's streamGenerateContent, with Gemini CLI's tools.
func geminiReply(w http.ResponseWriter, r reply) {
	var parts []object
	call := func(tool string, args object) {
		parts = append(parts, object{"functionCall": object{"name": tool, "args": args}, "thoughtSignature": "c2ln"})
	}
	if r.thought != "" {
		parts = append(parts, object{"text": r.thought, "thought": true})
	}
	switch r.action {
	case shell:
		call("run_shell_command", object{"command": r.text})
	case write:
		call("write_file", object{"file_path": r.path, "content": r.text})
	default:
		parts = append(parts, object{"text": r.text})
	}
	_, _ = fmt.Fprintf(w, "data: %s\r\n\r\n", object{
		"candidates": []object{{"index": 0, "content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens + CachedTokens, "cachedContentTokenCount": CachedTokens,
			"candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + CachedTokens + OutputTokens,
		},
	})
}

func geminiError(w http.ResponseWriter, r reply) {
	problem := object{"code": r.status, "message": http.StatusText(r.status)}
	if !r.resets.IsZero() {
		problem["details"] = []object{{
			"@type":      "type.googleapis.com/google.rpc.QuotaFailure",
			"violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}},
		}}
	}
	refuse(w, r.status, object{"error": problem})
}
