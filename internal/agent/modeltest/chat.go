package modeltest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// ChatURL is the base URL of a server for any model, which takes only the
// standard fields of a chat completion and needs no key.
func (s *Server) ChatURL() string { return s.URL + "/v1" }

// DeepSeekEnv points dojo's first default provider at s.
func (s *Server) DeepSeekEnv() []string {
	return []string{"DEEPSEEK_API_KEY=" + Key + "-deepseek", "DEEPSEEK_BASE_URL=" + s.URL + "/deepseek"}
}

// OpenAIEnv points dojo's second default provider at s.
func (s *Server) OpenAIEnv() []string {
	return []string{"OPENAI_API_KEY=" + Key + "-openai", "OPENAI_BASE_URL=" + s.URL + "/openai/v1"}
}

type chatRequest struct {
	Model    string
	Messages []struct{ Role, Content string }
	Format   *struct{ Type string } `json:"response_format"`

	Temperature *float64
	MaxTokens   int `json:"max_tokens"`
	// OpenAI's own fields, and DeepSeek's.
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	ReasoningEffort     string `json:"reasoning_effort"`
	Thinking            *struct{ Type string }
}

// A provider returns why it would refuse a request, or "".
type provider struct {
	key    string
	refuse func(chatRequest) string
}

func anyServer() provider {
	return provider{"", func(r chatRequest) string {
		if r.Thinking != nil || r.ReasoningEffort != "" || r.MaxCompletionTokens != 0 {
			return "Extra inputs are not permitted"
		}
		return ""
	}}
}

func deepSeek() provider {
	return provider{Key + "-deepseek", func(r chatRequest) string {
		switch {
		case !slices.Contains([]string{"deepseek-flash", "deepseek-v4-flash", "deepseek-v4-pro"}, r.Model):
			return "Model Not Exist"
		case r.Thinking == nil || r.Thinking.Type != "disabled":
			// The real one accepts this, and then reasons at length and ignores the temperature.
			return "thinking is on by default"
		case r.MaxCompletionTokens != 0:
			return "the limit is named max_tokens"
		}
		return ""
	}}
}

func openAI() provider {
	return provider{Key + "-openai", func(r chatRequest) string {
		switch {
		case r.Model != "gpt-6-luna":
			return "The model does not exist"
		case r.Thinking != nil:
			return "Unrecognized request argument supplied: thinking"
		case r.MaxTokens != 0:
			return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
		case r.Temperature != nil && r.ReasoningEffort != "none":
			return "Unsupported parameter: 'temperature'"
		}
		return ""
	}}
}

// refusal also applies the rules that all providers share.
func (p provider) refusal(body []byte) string {
	var r chatRequest
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return err.Error()
	}
	saysJSON := slices.ContainsFunc(r.Messages, func(m struct{ Role, Content string }) bool {
		return strings.Contains(strings.ToLower(m.Content), "json")
	})
	switch {
	case r.Model == "" || len(r.Messages) == 0:
		return "model and messages are required"
	case r.Format != nil && (r.Format.Type != "json_object" || !saysJSON):
		return "messages must contain the word 'json' to use a response_format of type 'json_object'"
	}
	return p.refuse(r)
}

// chat speaks chat completions. A request that the provider would refuse uses no step of the script.
func (s *Server) chat(p provider) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // What is cut short is refused below.
		r.Body = io.NopCloser(bytes.NewReader(body))
		key := strings.TrimSpace(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer"))
		switch why := p.refusal(body); {
		case why != "":
			chatError(w, reply{Step: Step{status: http.StatusBadRequest, text: why}})
		case key != p.key:
			// OpenAI quotes part of the key, and a proxy may quote it all.
			chatError(w, reply{Step: Step{status: http.StatusUnauthorized, text: "Incorrect API key provided: " + key}})
		default:
			s.speak(chatReply, chatError)(w, r)
		}
	}
}

func chatReply(w http.ResponseWriter, r reply) {
	w.Header().Set("Content-Type", "application/json")
	reason := "stop"
	if r.cut {
		reason = "length"
	}
	// DeepSeek sends blank lines while a request is queued.
	_, _ = fmt.Fprintf(w, "\n\n%s", object{
		"id": "chatcmpl-" + r.id, "object": "chat.completion",
		"choices": []object{{
			"index": 0, "message": object{"role": "assistant", "content": r.text},
			"finish_reason": reason,
		}},
		"usage": object{
			"prompt_tokens": InputTokens + CachedTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens},
			"completion_tokens": OutputTokens, "total_tokens": InputTokens + CachedTokens + OutputTokens,
		},
	})
}

// chatError asks for a retry at once, which spares tests the wait.
func chatError(w http.ResponseWriter, r reply) {
	w.Header().Set("Retry-After-Ms", "1")
	refuse(w, r.status, object{"error": object{"type": "error", "message": cmp.Or(r.text, http.StatusText(r.status))}})
}
