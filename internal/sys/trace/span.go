package trace

import (
	"time"

	"go.opentelemetry.io/otel/attribute"
)

// A Kind is the sort of event that a span stands for, and the span's name.
type Kind string

const (
	// Routing is the choice of an agent for a message.
	Routing Kind = "AGENT_ROUTING"
	// ActivityStart lasts as long as an agent's work, and holds the kinds below.
	ActivityStart Kind = "AGENT_ACTIVITY_START"
	// ActivityProgress is a step in that work, such as the choice of a mode.
	ActivityProgress Kind = "AGENT_ACTIVITY_PROGRESS"
	// ModeTransition is a reply in another mode than the last.
	ModeTransition Kind = "MODE_TRANSITION"
	// ToolInvocation is one call of a model or run of an agent CLI. No other kind has tokens or a cost.
	ToolInvocation Kind = "TOOL_INVOCATION"
	// ActivityComplete is the end of work that gave a result.
	ActivityComplete Kind = "AGENT_ACTIVITY_COMPLETE"
	// Error is a failure, whether or not the work went on.
	Error Kind = "ERROR"
)

// Attrs are the facts about a span. Those that do not apply are left zero.
type Attrs struct {
	Agent   string `json:"agent_id,omitempty"`
	Session string `json:"session_id,omitempty"`
	Task    string `json:"task_id,omitempty"`
	Mode    string `json:"mode,omitempty"`
	Model   string `json:"model,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Summary string `json:"summary,omitempty"`
	Error   string `json:"error_message,omitempty"`

	Confidence float64 `json:"confidence,omitempty"`
	Tokens     int64   `json:"token_count,omitempty"`
	// CostUSD is nil when it is unknown.
	CostUSD *float64 `json:"cost_usd,omitempty"`
}

func (a Attrs) keyValues() (all []attribute.KeyValue) {
	for key, text := range map[string]string{
		"agent_id": a.Agent, "session_id": a.Session, "task_id": a.Task, "mode": a.Mode, "model": a.Model,
		"reason": a.Reason, "summary": a.Summary, "error_message": a.Error,
	} {
		if text != "" {
			all = append(all, attribute.String(key, text))
		}
	}
	if a.Confidence != 0 {
		all = append(all, attribute.Float64("confidence", a.Confidence))
	}
	if a.Tokens != 0 {
		all = append(all, attribute.Int64("token_count", a.Tokens))
	}
	if a.CostUSD != nil {
		all = append(all, attribute.Float64("cost_usd", *a.CostUSD))
	}
	return all
}

// A Span is the stored form of an OpenTelemetry span, under the ids that a collector gets.
type Span struct {
	TraceID    string    `json:"trace_id"`
	ID         string    `json:"span_id"`
	Parent     string    `json:"parent_id"`
	Kind       Kind      `json:"event_type"`
	Start      time.Time `json:"timestamp"`
	DurationMS int64     `json:"duration_ms"`
	Attrs
}

// Totals adds up spans.
type Totals struct {
	Events int
	// Transitions counts routings and changes of mode.
	Transitions int
	Tokens      int64
	// CostUSD leaves out the Unpriced tokens.
	CostUSD  float64
	Unpriced int64
}

// Total adds up spans.
func Total(spans []Span) Totals {
	t := Totals{Events: len(spans)}
	for _, s := range spans {
		if s.Kind == Routing || s.Kind == ModeTransition {
			t.Transitions++
		}
		t.Tokens += s.Tokens
		if s.CostUSD != nil {
			t.CostUSD += *s.CostUSD
		} else {
			t.Unpriced += s.Tokens
		}
	}
	return t
}
