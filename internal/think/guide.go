package think

import "github.com/dojo/dojo/internal/think/packet"

// A ModeGuide says what a mode is for, and gives words that select it.
type ModeGuide struct {
	Name        packet.Mode `json:"name"`
	Description string      `json:"description"`
	Example     string      `json:"example"`
}

// Guide describes every mode.
func Guide() []ModeGuide {
	return []ModeGuide{
		{packet.Mirror, "Reflects patterns, assumptions and tensions", "I keep going back and forth on this"},
		{packet.Scout, "Maps routes and their trade-offs", "What are my options?"},
		{packet.Gardener, "Prunes ideas to the strongest", "Help me focus"},
		{packet.Implementation, "Plans in five steps at most", "Let's build it"},
	}
}
