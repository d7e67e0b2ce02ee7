package llm

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/openai/openai-go/v3"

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
	c := new(Client)
	var keys []string
	for _, name := range []string{"DEEPSEEK_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY"} {
		keys = append(keys, "KEY="+key(env, name))
	}
	for _, m := range models {
		s := server{Model: m, key: key(env, m.APIKeyEnv), price: priceOf(m.Model, cfg.Prices)}
		c.Models, keys = append(c.Models, s), append(keys, "KEY="+s.key)
	}
	c.Keys = proc.NewMasker(keys)
	return c
}

// key forgives the space or carriage return that a pasted key often brings.
func key(env []string, name string) string { return strings.TrimSpace(proc.Getenv(env, name)) }

func defaults(env []string) (models []config.Model) {
	for _, d := range []struct{ provider, address, model string }{
		{"DEEPSEEK", "https://api.deepseek.com", "deepseek-flash"},
		{"OPENAI", "https://api.openai.com/v1", openai.ChatModelGPT6Luna},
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

func (p *price) of(u openai.CompletionUsage) *float64 {
	if p == nil || u.PromptTokens+u.CompletionTokens == 0 {
		return nil
	}
	cached := min(u.PromptTokensDetails.CachedTokens, u.PromptTokens)
	return new((float64(cached)*p.cached + float64(u.PromptTokens-cached)*p.input + float64(u.CompletionTokens)*p.output) / 1e6)
}

// params returns the request in the form that the model takes. It goes by the
// model's name as well as the host, since a proxy passes requests on as they are.
func (s server) params(req Request) openai.ChatCompletionNewParams {
	p := openai.ChatCompletionNewParams{Model: s.Model.Model}
	if req.System != "" {
		p.Messages = append(p.Messages, openai.SystemMessage(req.System))
	}
	if p.Messages = append(p.Messages, openai.UserMessage(req.Prompt)); req.JSON {
		p.ResponseFormat.OfJSONObject = &openai.ResponseFormatJSONObjectParam{}
	}
	limit, temperature := openai.Int(cmp.Or(req.MaxTokens, 8000)), openai.Float(cmp.Or(req.Temperature, 0.7))
	named := func(pattern string) bool { ok, _ := path.Match(pattern, p.Model); return ok }
	switch {
	case named("gpt-*-luna*"):
		p.MaxCompletionTokens, p.ReasoningEffort = limit, openai.ReasoningEffortNone
	case named("gpt-[5-9]*") || named("o[1-9]*"):
		// These refuse a temperature, and not all of them can stop reasoning.
		p.MaxCompletionTokens = limit
	case s.host() == "api.deepseek.com" || named("deepseek-flash*") || named("deepseek-v4*"):
		// Thinking is on by default, is slow, and has the temperature ignored.
		p.SetExtraFields(map[string]any{"thinking": map[string]string{"type": "disabled"}})
		fallthrough
	default:
		p.MaxTokens, p.Temperature = limit, temperature
	}
	return p
}

func (s server) host() string {
	u, err := url.Parse(s.BaseURL)
	if err != nil {
		return "its server"
	}
	return u.Host
}
