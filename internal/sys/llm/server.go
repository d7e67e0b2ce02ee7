package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
)

const (
	// deadline covers a whole call with its retries: DeepSeek keeps a queued
	// request alive with blank lines, so a limit on silence would never fire.
	deadline = 30 * time.Second
	// longestWait is the Retry-After beyond which the next provider is the better bet.
	longestWait = 8 * time.Second
	maxResponse = 8 << 20
)

// A server is a model behind OpenAI's chat completions.
type server struct {
	config.Model
	key   string
	price *price
}

func (s server) Name() string { return cmp.Or(s.Model.Name, s.Model.Model) }

// Complete leaves retries to the library: two, on 408, 409, 429, 5xx and a lost connection.
func (s server) Complete(ctx context.Context, req Request) (Completion, error) {
	if s.APIKeyEnv != "" && s.key == "" {
		return Completion{}, fmt.Errorf("%s is not set", s.APIKeyEnv)
	}
	limit := max(req.Timeout, cmp.Or(s.Timeout.Duration, deadline))
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	var response *http.Response
	options := []option.RequestOption{
		option.WithBaseURL(s.BaseURL), option.WithAPIKey(s.key), option.WithMaxRetryDelay(longestWait),
		option.WithMiddleware(bounded), option.WithResponseInto(&response),
	}
	for _, field := range s.Omit {
		options = append(options, option.WithJSONDel(field))
	}
	// Unlike openai.NewClient, a bare service reads no OPENAI_* variable, so it sends OpenAI's credentials to nobody else.
	service := openai.NewChatCompletionService(options...)
	reply, err := service.New(ctx, s.params(req))
	unsent, unreachable := errors.AsType[*url.Error](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return Completion{}, fmt.Errorf("no answer within %s", limit)
	case response != nil && response.StatusCode >= http.StatusBadRequest:
		return Completion{}, s.refusal(response)
	case unreachable:
		return Completion{}, fmt.Errorf("cannot reach %s: %w", s.host(), unsent.Err)
	case err != nil:
		return Completion{}, fmt.Errorf("%s sent no chat completion, so check its base URL: %w", s.host(), err)
	case reply == nil || len(reply.Choices) == 0:
		return Completion{}, fmt.Errorf("%s sent a response with no reply in it", s.host())
	}
	choice := reply.Choices[0]
	got := Completion{
		Text: choice.Message.Content, CutOff: choice.FinishReason == "length",
		Tokens: reply.Usage.PromptTokens + reply.Usage.CompletionTokens, CostUSD: s.price.of(reply.Usage),
	}
	if choice.Message.Refusal != "" || choice.FinishReason == "content_filter" {
		return got, fmt.Errorf("it declined to answer: %s", s.quote(cmp.Or(choice.Message.Refusal, "content filter")))
	}
	return got, nil
}

func bounded(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponse)
	}
	return response, err
}

// refusal reads an HTTP error itself, since the library understands only OpenAI's form of one.
func (s server) refusal(response *http.Response) error {
	body, _ := io.ReadAll(response.Body) // The status alone is still worth reporting.
	var standard struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &standard) // Any other form is quoted as it is.
	said := s.quote(cmp.Or(standard.Error.Message, string(body), http.StatusText(response.StatusCode)))
	fix := map[int]string{
		http.StatusUnauthorized:    "; check " + cmp.Or(s.APIKeyEnv, "its api_key_env"),
		http.StatusPaymentRequired: "; top up the account",
		http.StatusNotFound:        "; check its base URL and model",
	}[response.StatusCode]
	return fmt.Errorf("HTTP %d (%s)%s", response.StatusCode, said, fix)
}

// quote fits a server's words on a line. It masks before it cuts, since half a key cannot be recognised.
func (s server) quote(said string) string {
	if s.key != "" {
		said = strings.ReplaceAll(said, s.key, proc.Masked)
	}
	return fmt.Sprintf("%.240s", strings.Join(strings.Fields(said), " "))
}
