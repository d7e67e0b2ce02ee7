package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Model is a server that speaks OpenAI's chat completions, and what to ask it for.
type Model struct {
	// Name is how replies and warnings refer to it. It defaults to Model.
	Name    string `toml:"name"`
	BaseURL string `toml:"base_url"`
	Model   string `toml:"model"`
	// APIKeyEnv names the variable that holds the key, and is empty if the server needs none.
	APIKeyEnv string `toml:"api_key_env"`
	// Timeout replaces the deadline of one call.
	Timeout Duration `toml:"timeout"`
	// Omit lists request fields that the server refuses.
	Omit []string `toml:"omit"`
}

// A Price is in US dollars for a million tokens. Input and Output are never nil in loaded settings.
type Price struct {
	Input  *float64 `toml:"input"`
	Output *float64 `toml:"output"`
	// CachedInput defaults to Input.
	CachedInput *float64 `toml:"cached_input"`
}

func (c *Config) validateModels() error {
	for i, m := range c.Models {
		if err := m.validate(); err != nil {
			return fmt.Errorf("[[models]] number %d: %w", i+1, err)
		}
	}
	for name, p := range c.Prices {
		unusable := func(usd *float64) bool { return usd != nil && (!(*usd >= 0) || math.IsInf(*usd, 0)) }
		if p.Input == nil || p.Output == nil || slices.ContainsFunc([]*float64{p.Input, p.Output, p.CachedInput}, unusable) {
			return fmt.Errorf("prices.%q needs input and output, in dollars from 0 up for a million tokens", name)
		}
	}
	return nil
}

// keyVariable matches the name of a variable, and no key, which is long and has small letters.
var keyVariable = lazy.New(`^(\w{1,30}|[A-Z\d_]*)$`)

// validate quotes neither the address nor the variable, since a key is easily pasted into either.
func (m Model) validate() error {
	u, err := url.Parse(m.BaseURL)
	isWeb := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	if !isWeb || u.Host == "" {
		return errors.New(`base_url must be an address like "http://localhost:11434/v1"`)
	}
	if m.Model == "" {
		return errors.New(`model must name one that the server offers, like "qwen3"`)
	}
	if !keyVariable.MatchString(m.APIKeyEnv) {
		return errors.New(`api_key_env takes the name of an environment variable, like "OPENROUTER_API_KEY", and never the key itself`)
	}
	optional := []string{"temperature", "response_format", "max_tokens", "max_completion_tokens", "reasoning_effort", "thinking"}
	for _, field := range m.Omit {
		if !slices.Contains(optional, field) {
			return fmt.Errorf("omit has %q: did you mean %q?", field, Nearest(field, optional))
		}
	}
	return nil
}
