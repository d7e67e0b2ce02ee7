package task

import (
	"strings"

	"github.com/dojo/dojo/internal/agent"
)

// turnsPerMoment is the size of a conversation moment.
const turnsPerMoment = 5

// A Moment is a stretch of an attempt's conversation, or its end. Exactly one
// of the two parts is set. In a log, each moment precedes the next.
type Moment struct {
	Kind      string `json:"kind"`
	Attempt   int    `json:"attempt"`
	Synthesis string `json:"synthesis"`
	*Conversation
	*Completion
}

// Conversation is up to five turns.
type Conversation struct {
	BatchIndex int          `json:"batch_index"`
	TurnCount  int          `json:"turn_count"`
	ToolsUsed  []string     `json:"tools_used"`
	Turns      []agent.Turn `json:"turns"`
}

// Completion is the end of an attempt.
type Completion struct {
	Status          Outcome `json:"status"`
	DurationSeconds float64 `json:"duration_seconds"`
	TotalTurns      int     `json:"total_turns"`
}

// Gist puts a turn in one short line.
func Gist(turn agent.Turn) string {
	const most = 80
	text := []rune(strings.Join(strings.Fields(turn.Text), " "))
	if len(text) > most {
		text = append(text[:most-1], '…')
	}
	switch turn.Kind {
	case agent.Thinking:
		return "(" + string(text) + ")"
	case agent.ToolUse:
		return turn.Tool + ": " + string(text)
	case agent.ToolResult:
		return "→ " + string(text)
	default:
		return string(text)
	}
}
