package task

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/db"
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

// A Recorder stores one attempt's conversation as it happens.
type Recorder struct {
	lease   *Lease
	attempt int
	batch   int
	turns   []agent.Turn
}

// Record starts the record of an attempt whose agent stands in cwd.
func (l *Lease) Record(ctx context.Context, attempt int, cwd string) (*Recorder, error) {
	_, err := l.update(ctx, func(x tx, t *Task) { x.Exec("move_actor", x.repo, t.Actor, cwd, "") })
	return &Recorder{lease: l, attempt: attempt}, err
}

// Add stores a turn, and the tokens used so far, so that a crash does not lose their count.
func (r *Recorder) Add(ctx context.Context, turn agent.Turn) error {
	if len(r.turns) == turnsPerMoment {
		r.batch++
		r.turns = nil
	}
	r.turns = append(r.turns, turn)
	return r.lease.store.write(ctx, func(x tx) error {
		t, err := r.lease.current(x)
		if err != nil {
			return err
		}
		var action string
		if turn.Kind == agent.ToolUse {
			action = Gist(turn)
		}
		x.Exec("set_moment", t.ID, r.attempt, r.batch, db.JSON(&r.turns))
		r.lease.bill(x, r.attempt, nil, turn.Tokens)
		x.Exec("move_actor", x.repo, t.Actor, turn.Cwd, action)
		return nil
	})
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
