package llm

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// omitFix names the setting that leaves out a field which a server has refused. It is "" if none would help.
func (s server) omitFix(refused *statusError, sent openai.ChatCompletionRequest) string {
	said := strings.ToLower(string(refused.body))
	fields := s.optionalFields(sent)
	for _, field := range fields {
		if strings.Contains(said, field) || field == "response_format" && speaksOfJSONMode(said) {
			return fmt.Sprintf("; to leave that field out, add %q to `omit` in this model's [[models]] table", field)
		}
	}
	// Some servers name no field. This one is the likeliest, since only some of dojo's requests have it.
	invalid := refused.status == http.StatusBadRequest || refused.status == http.StatusUnprocessableEntity
	if invalid && slices.Contains(fields, "response_format") {
		return "; if the server has no JSON mode, add \"response_format\" to `omit` in this model's [[models]] table"
	}
	return ""
}

func speaksOfJSONMode(said string) bool {
	return slices.ContainsFunc([]string{"response format", "json_object", "json mode"}, func(words string) bool {
		return strings.Contains(said, words)
	})
}

// optionalFields returns the fields that a request had and that `omit` can take out.
func (s server) optionalFields(sent openai.ChatCompletionRequest) (fields []string) {
	note := func(field string, present bool) {
		if present && !slices.Contains(s.config.Omit, field) {
			fields = append(fields, field)
		}
	}
	note("response_format", sent.ResponseFormat != nil)
	note("temperature", sent.Temperature != 0)
	note("max_tokens", sent.MaxTokens != 0) //nolint:staticcheck // Only OpenAI has replaced this field.
	note("max_completion_tokens", sent.MaxCompletionTokens != 0)
	note("reasoning_effort", sent.ReasoningEffort != "")
	note("thinking", s.family() == deepSeek)
	return fields
}
