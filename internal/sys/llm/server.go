package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
)

// deadline covers a whole call with its retries: DeepSeek keeps a queued
// request alive with blank lines, so a limit on silence would never fire.
const deadline = 30 * time.Second

// A server is a model behind OpenAI's chat completions.
type server struct {
	config config.Model
	key    string
	price  *price
}

func (s server) Name() string { return cmp.Or(s.config.Name, s.config.Model) }

// Complete makes one call, whose deadline includes its retries.
func (s server) Complete(ctx context.Context, req Request) (Completion, error) {
	if s.config.APIKeyEnv != "" && s.key == "" {
		return Completion{}, fmt.Errorf("%s is not set", s.config.APIKeyEnv)
	}
	limit := max(req.Timeout, cmp.Or(s.config.Timeout.Duration, deadline))
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	params := s.params(req)
	reply, err := s.client().CreateChatCompletion(ctx, params)
	switch {
	case err != nil && ctx.Err() != nil:
		return Completion{}, fmt.Errorf("no answer within %s", limit)
	case err != nil:
		return Completion{}, s.explain(err, params)
	case len(reply.Choices) == 0:
		return Completion{}, fmt.Errorf("%s sent a response with no reply in it", s.host())
	}
	choice := reply.Choices[0]
	got := Completion{
		Text:    choice.Message.Content,
		CutOff:  choice.FinishReason == openai.FinishReasonLength,
		Tokens:  int64(reply.Usage.PromptTokens + reply.Usage.CompletionTokens),
		CostUSD: s.price.of(reply.Usage),
	}
	if choice.Message.Refusal != "" || choice.FinishReason == openai.FinishReasonContentFilter {
		return got, fmt.Errorf("it declined to answer: %s", s.quote(cmp.Or(choice.Message.Refusal, "content filter")))
	}
	return got, nil
}

// client reads no environment variable, so it sends no key but the server's own.
func (s server) client() *openai.Client {
	// The model is named last, since the library refuses names that look like OpenAI's older or reasoning ones.
	set := map[string]string{"model": s.config.Model}
	if s.family() == deepSeek {
		set["thinking.type"] = "disabled"
	}
	settings := openai.DefaultConfig(s.key)
	settings.BaseURL, _, _ = strings.Cut(s.config.BaseURL, "?") // the path must not end up inside a query
	// The library always sends "stream", which is one more field for a strict server to refuse.
	settings.HTTPClient = transport{set: set, omit: append([]string{"stream"}, s.config.Omit...)}
	return openai.NewClientWithConfig(settings)
}

// explain says why a call failed, and what to check.
func (s server) explain(err error, sent openai.ChatCompletionRequest) error {
	if refused, ok := errors.AsType[*statusError](err); ok {
		return s.refusal(refused, sent)
	}
	if unsent, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s: %w", s.host(), unsent.Err)
	}
	return fmt.Errorf("%s sent no chat completion, so check its base URL: %w", s.host(), err)
}

// refusal quotes the message of an error in OpenAI's form, and the whole body of any other.
func (s server) refusal(refused *statusError, sent openai.ChatCompletionRequest) error {
	var standard struct{ Error struct{ Message string } }
	_ = json.Unmarshal(refused.body, &standard) // Any other form leaves the message empty.
	said := s.quote(cmp.Or(standard.Error.Message, string(refused.body), http.StatusText(refused.status)))
	fix := map[int]string{
		http.StatusUnauthorized:    "; check " + cmp.Or(s.config.APIKeyEnv, "its api_key_env"),
		http.StatusPaymentRequired: "; top up the account",
		http.StatusNotFound:        "; check its base URL and model",
	}[refused.status]
	return fmt.Errorf("%w (%s)%s", refused, said, cmp.Or(fix, s.omitFix(refused, sent)))
}

// quote fits a server's words on a line. It masks before it cuts, since half a key cannot be recognised.
func (s server) quote(said string) string {
	if s.key != "" {
		said = strings.ReplaceAll(said, s.key, proc.Masked)
	}
	return fmt.Sprintf("%.240s", strings.Join(strings.Fields(said), " "))
}
