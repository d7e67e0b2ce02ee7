package think

import (
	"context"
	"embed"
	"encoding/json"
	"strings"

	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/think/packet"
)

//go:embed prompts worksheets
var files embed.FS

// What the model sees is bounded by these, in items and in characters.
const (
	recentTurns        = 6
	recentPerspectives = 10
	longestRecent      = 4000
	// Older perspectives share condensedBudget, and each gets a length between the two after it.
	condensedBudget   = 12000
	longestCondensed  = 120
	shortestCondensed = 30
)

// A briefing is the session as the model sees it. As JSON, nothing that the user
// writes can pass for another part of it.
type briefing struct {
	Situation    string           `json:"situation"`
	Stake        *string          `json:"stake,omitempty"`
	Older        []string         `json:"older_perspectives_condensed,omitempty"`
	Perspectives []string         `json:"perspectives,omitempty"`
	Held         []string         `json:"assumptions_held,omitempty"`
	Challenged   []string         `json:"assumptions_challenged,omitempty"`
	Decisions    []Stated         `json:"decisions,omitempty"`
	Conversation []packet.Message `json:"recent_conversation,omitempty"`
	Message      string           `json:"latest_message"`
}

func brief(p packet.Packet, earlier []packet.Turn, message string) briefing {
	b := briefing{Situation: p.Situation, Stake: p.Stake, Message: message}
	if b.Situation == message {
		b.Situation = clip(message, longestRecent)
	}
	older := len(p.Perspectives) - recentPerspectives
	for i, perspective := range p.Perspectives {
		label := "[" + perspective.Source + "] "
		if i < older {
			length := min(max(condensedBudget/older, shortestCondensed), longestCondensed)
			b.Older = append(b.Older, label+clip(perspective.Text, length))
		} else {
			b.Perspectives = append(b.Perspectives, label+clip(perspective.Text, longestRecent))
		}
	}
	for _, a := range p.Assumptions {
		if a.Challenged {
			b.Challenged = append(b.Challenged, a.Text)
		} else {
			b.Held = append(b.Held, a.Text)
		}
	}
	b.Held = latest(b.Held, recentPerspectives)
	for _, d := range p.Decisions {
		b.Decisions = append(b.Decisions, Stated{d.Text, d.Rationale})
	}
	for _, turn := range latest(earlier, recentTurns) {
		for _, m := range []packet.Message{{Role: "user", Content: turn.Message}, {Role: "assistant", Content: turn.Reply}} {
			if m.Content = clip(m.Content, longestRecent); m.Content != "" {
				b.Conversation = append(b.Conversation, m)
			}
		}
	}
	return b
}

func latest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// clip puts text on one line of at most that many characters, and cuts between words where it can.
func clip(text string, most int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= most {
		return string(runes)
	}
	cut := string(runes[:most-1])
	if space := strings.LastIndexByte(cut, ' '); space > len(cut)/2 {
		cut = cut[:space]
	}
	return cut + "…"
}

// file returns a mode's file in an embedded folder.
func file(folder, name string) string {
	text, err := files.ReadFile(folder + "/" + strings.ToLower(name) + ".md")
	if err != nil {
		panic(err) // Every mode has its files.
	}
	return string(text)
}

// consult asks the models for a reply in a mode.
func consult(ctx context.Context, models *llm.Client, mode packet.Mode, b briefing) (Detail, llm.Answer, error) {
	var prompt strings.Builder
	encoder := json.NewEncoder(&prompt)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(b); err != nil {
		return nil, llm.Answer{}, err
	}
	req := llm.Request{System: file("prompts", "partner") + "\n" + file("prompts", string(mode)), Prompt: prompt.String()}
	switch mode {
	case packet.Scout:
		return llm.AskJSON[Map](ctx, models, req)
	case packet.Gardener:
		return llm.AskJSON[Pruning](ctx, models, req)
	case packet.Implementation:
		return llm.AskJSON[Plan](ctx, models, req)
	default:
		return llm.AskJSON[Reflection](ctx, models, req)
	}
}
