package llm

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
)

// New returns the client of the configured models or, with none, of the default
// providers whose keys are in env.
func New(cfg config.Config, env []string) *Client {
	models := cfg.Models
	if len(models) == 0 {
		models = defaults(env)
	}
	// The masker takes an environment, and hides the value of each variable named like a secret.
	var secrets []string
	for _, provider := range []string{"DEEPSEEK", "OPENAI", "ANTHROPIC", "CODEX", "GEMINI"} {
		secrets = append(secrets, "KEY="+key(env, provider+"_API_KEY"))
	}
	var servers []Model
	for _, m := range models {
		s := server{config: m, key: key(env, m.APIKeyEnv), price: priceOf(m.Model, cfg.Prices)}
		servers = append(servers, s)
		secrets = append(secrets, "KEY="+s.key)
	}
	return &Client{Models: servers, Keys: proc.NewMasker(secrets)}
}

// key trims the variable, since a pasted key often ends in a space or a carriage return.
func key(env []string, name string) string { return strings.TrimSpace(proc.Getenv(env, name)) }

func defaults(env []string) (models []config.Model) {
	for _, d := range []struct{ provider, address, model string }{
		{"DEEPSEEK", "https://api.deepseek.com", "deepseek-flash"},
		{"OPENAI", "https://api.openai.com/v1", openai.GPT6Luna},
	} {
		if key(env, d.provider+"_API_KEY") != "" {
			models = append(models, config.Model{
				BaseURL:   cmp.Or(proc.Getenv(env, d.provider+"_BASE_URL"), d.address),
				Model:     cmp.Or(proc.Getenv(env, d.provider+"_MODEL"), d.model),
				APIKeyEnv: d.provider + "_API_KEY",
			})
		}
	}
	return models
}

// A price is in dollars for a million tokens.
type price struct{ cached, input, output float64 }

// priceOf returns nil if the price is unknown. DeepSeek's are those of its peak hours.
func priceOf(model string, set map[string]config.Price) *price {
	if p, ok := set[model]; ok {
		return &price{*cmp.Or(p.CachedInput, p.Input), *p.Input, *p.Output}
	}
	return map[string]*price{
		"deepseek-flash":  {0.006, 0.30, 1.20},
		"deepseek-v4-pro": {0.044, 1.32, 3.96},
		"gpt-6-luna":      {0.01, 0.10, 0.50},
	}[model]
}

// of returns the cost in dollars, or nil if the price or the usage is unknown.
func (p *price) of(u openai.Usage) *float64 {
	if p == nil || u.PromptTokens+u.CompletionTokens == 0 {
		return nil
	}
	var cached int
	if u.PromptTokensDetails != nil {
		cached = min(u.PromptTokensDetails.CachedTokens, u.PromptTokens)
	}
	input := float64(cached)*p.cached + float64(u.PromptTokens-cached)*p.input
	output := float64(u.CompletionTokens) * p.output
	return new((input + output) / 1e6)
}

// A family is a group of models that take the same request fields.
type family int

const (
	// generic models take max_tokens and a temperature.
	generic family = iota
	// deepSeek models are generic, but must be told not to think: thinking is slow and ignores the temperature.
	deepSeek
	// reasoning models refuse a temperature, and not all of them can stop reasoning.
	reasoning
	// luna models are reasoning models that can be told not to reason.
	luna
)

// family goes by the model's name as well as the host, since a proxy passes requests on as they are.
func (s server) family() family {
	named := func(pattern string) bool {
		matched, _ := path.Match(pattern, s.config.Model) // The patterns below are valid.
		return matched
	}
	switch {
	case named("gpt-*-luna*"):
		return luna
	case named("gpt-[5-9]*") || named("o[1-9]*"):
		return reasoning
	case s.host() == "api.deepseek.com" || named("deepseek-flash*") || named("deepseek-v4*"):
		return deepSeek
	}
	return generic
}

// params returns the request in the form that the model takes. The [adapter] adds the model's name,
// because the library refuses some names, such as "ada", that a server other than OpenAI's may offer.
func (s server) params(req Request) openai.ChatCompletionRequest {
	var p openai.ChatCompletionRequest
	say := func(role, content string) {
		p.Messages = append(p.Messages, openai.ChatCompletionMessage{Role: role, Content: content})
	}
	if req.System != "" {
		say(openai.ChatMessageRoleSystem, req.System)
	}
	say(openai.ChatMessageRoleUser, req.Prompt)
	if req.JSON {
		p.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	limit := int(cmp.Or(req.MaxTokens, 8000))
	switch s.family() {
	case luna:
		p.MaxCompletionTokens = limit
		p.ReasoningEffort = openai.ReasoningEffortNone
	case reasoning:
		p.MaxCompletionTokens = limit
	case generic, deepSeek:
		p.MaxTokens = limit //nolint:staticcheck // Only OpenAI has replaced this field.
		p.Temperature = float32(cmp.Or(req.Temperature, 0.7))
	}
	return p
}

func (s server) host() string {
	u, err := url.Parse(s.config.BaseURL)
	if err != nil {
		return "its server"
	}
	return u.Host
}
