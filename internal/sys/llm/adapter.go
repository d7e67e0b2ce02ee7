package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const maxResponse = 8 << 20

// An adapter is the library's HTTP client. The library is written for OpenAI alone, so the
// adapter fits its requests to any compatible server, and that server's responses to its types.
type adapter struct {
	baseURL         string
	model           string
	disableThinking bool
	omit            []string
}

// A statusError is a response with a status from 400 up. The library
// would keep the body of one only if it were not in OpenAI's form.
type statusError struct {
	status int
	body   []byte
}

func (e *statusError) Error() string { return fmt.Sprintf("HTTP %d", e.status) }

// Do implements [openai.HTTPDoer].
func (a adapter) Do(draft *http.Request) (*http.Response, error) {
	request, err := a.request(draft)
	if err != nil {
		return nil, err
	}
	response, err := sendWithRetries(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := readJSON(response)
	if err != nil {
		return nil, err
	}
	reply, err := json.Marshal(decodeLeniently(body))
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(reply))}, nil
}

// request turns the library's draft into the request that is sent.
func (a adapter) request(draft *http.Request) (*http.Request, error) {
	address, err := endpoint(a.baseURL)
	if err != nil {
		return nil, err
	}
	body, err := a.body(draft.Body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(draft.Context(), draft.Method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = draft.Header.Clone()
	request.Header.Set("User-Agent", "dojo")
	return request, nil
}

// endpoint resolves the path as a link, since appending it would put it inside a base URL's query.
func endpoint(baseURL string) (string, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		// It is quoted and not wrapped, since a *url.Error means that the server was unreachable.
		return "", fmt.Errorf("requestoption: WithBaseURL failed to parse url %s", err.Error())
	}
	if !strings.HasSuffix(base.Path, "/") {
		base.Path += "/"
	}
	return base.ResolveReference(&url.URL{Path: "chat/completions"}).String(), nil
}

// A requestBody has every field that is sent. Unlike the library's
// type, it has "thinking", has no "stream" and keeps an empty "content".
type requestBody struct {
	Messages []struct {
		Content string `json:"content"`
		Role    string `json:"role"`
	} `json:"messages"`
	Model               string      `json:"model"`
	MaxCompletionTokens int64       `json:"max_completion_tokens,omitzero"`
	MaxTokens           int64       `json:"max_tokens,omitzero"`
	Temperature         float64     `json:"temperature,omitzero"`
	ReasoningEffort     string      `json:"reasoning_effort,omitzero"`
	ResponseFormat      typedOption `json:"response_format,omitzero"`
	Thinking            typedOption `json:"thinking,omitzero"`
}

type typedOption struct {
	Type string `json:"type"`
}

func (a adapter) body(draft io.Reader) ([]byte, error) {
	var fields requestBody
	if err := json.NewDecoder(draft).Decode(&fields); err != nil {
		return nil, err
	}
	fields.Model = a.model
	if a.disableThinking {
		fields.Thinking.Type = "disabled"
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(fields)
	if err != nil {
		return nil, err
	}
	body := bytes.TrimSpace(encoded.Bytes())
	for _, field := range a.omit {
		if body, err = sjson.DeleteBytes(body, field); err != nil {
			return nil, err
		}
	}
	return body, nil
}

// readJSON returns the object in a successful response, and ignores what follows it.
func readJSON(response *http.Response) (gjson.Result, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponse))
	if response.StatusCode >= http.StatusBadRequest {
		if err != nil {
			body = nil // A partial body may end in half a key, which cannot be masked.
		}
		return gjson.Result{}, &statusError{response.StatusCode, body}
	}
	if err != nil {
		return gjson.Result{}, fmt.Errorf("error reading response body: %w", err)
	}
	if contentType := response.Header.Get("Content-Type"); !isJSON(contentType) {
		return gjson.Result{}, fmt.Errorf("expected destination type of 'string' or '[]byte' "+
			"for responses with content-type '%s' that is not 'application/json'", contentType)
	}
	// This checks that the body opens with a whole object, which gjson does not.
	if err := json.NewDecoder(bytes.NewReader(body)).Decode(new(struct{})); err != nil {
		return gjson.Result{}, fmt.Errorf("error parsing response json: %w", err)
	}
	return gjson.ParseBytes(body), nil
}

func isJSON(contentType string) bool {
	mediaType, _, _ := mime.ParseMediaType(contentType) // A malformed parameter still leaves the type.
	return strings.Contains(mediaType, "application/json") || strings.HasSuffix(mediaType, "+json")
}

// decodeLeniently takes the fields that dojo uses, and converts those of the wrong type.
// The library would reject a whole reply for one such field, even an unused one.
func decodeLeniently(body gjson.Result) openai.ChatCompletionResponse {
	var reply openai.ChatCompletionResponse
	choices := body.Get("choices")
	malformed := func(choice gjson.Result) bool { return !choice.IsObject() && choice.Type != gjson.Null }
	if !choices.IsArray() || len(choices.Array()) == 0 || slices.ContainsFunc(choices.Array(), malformed) {
		return reply
	}
	first := choices.Array()[0]
	var choice openai.ChatCompletionChoice
	choice.Message.Content = first.Get("message.content").String()
	choice.Message.Refusal = first.Get("message.refusal").String()
	// Other reasons are left out: dojo ignores them, and the library encodes a reason without escaping it.
	reason := openai.FinishReason(first.Get("finish_reason").String())
	if reason == openai.FinishReasonLength || reason == openai.FinishReasonContentFilter {
		choice.FinishReason = reason
	}
	reply.Choices = []openai.ChatCompletionChoice{choice}

	tokens := func(path string) int { return int(body.Get("usage." + path).Int()) }
	reply.Usage = openai.Usage{
		PromptTokens:        tokens("prompt_tokens"),
		CompletionTokens:    tokens("completion_tokens"),
		PromptTokensDetails: &openai.PromptTokensDetails{CachedTokens: tokens("prompt_tokens_details.cached_tokens")},
	}
	return reply
}
