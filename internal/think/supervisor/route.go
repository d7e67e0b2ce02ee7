// Package supervisor routes a message to one of dojo's own agents: the thinking
// partner, or the librarian, which searches what has been saved.
package supervisor

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/think/phrase"
)

var (
	//go:embed registry.json
	registry []byte
	// prompt takes the registry.
	//go:embed prompt.md
	prompt string
	//go:embed keywords.txt
	keywords string
)

const (
	// leastConfidence is what a model needs to route away from the default.
	leastConfidence   = 0.6
	keywordConfidence = 0.5
)

// An Agent is an entry of the registry.
type Agent struct {
	ID           string   `json:"id"`
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	WhenToUse    []string `json:"when_to_use"`
	WhenNotToUse []string `json:"when_not_to_use"`
	Default      bool     `json:"default"`
}

// Agents returns the registry.
func Agents() (agents []Agent) {
	if err := json.Unmarshal(registry, &agents); err != nil {
		panic(err) // The file is embedded, and tested.
	}
	return agents
}

func find(match func(Agent) bool) (Agent, bool) {
	agents := Agents()
	i := slices.IndexFunc(agents, match)
	return agents[max(i, 0)], i >= 0
}

func byID(id string) (Agent, bool) { return find(func(a Agent) bool { return a.ID == id }) }

// A Route is the choice of an agent.
type Route struct {
	AgentID    string  `json:"agent_id"`
	AgentName  string  `json:"agent_name"`
	Confidence float64 `json:"confidence"`
	Reasoning  string  `json:"reasoning"`
	// Fallback says that the choice was not a model's.
	Fallback bool `json:"fallback"`
}

type verdict struct {
	AgentID    string   `json:"agent_id"`
	Confidence *float64 `json:"confidence"`
	Reasoning  string   `json:"reasoning"`
}

func (v verdict) Validate() error {
	if _, ok := byID(v.AgentID); !ok {
		return fmt.Errorf("agent_id is %.40q, which is the id of no agent", v.AgentID)
	}
	if v.Confidence == nil || *v.Confidence < 0 || *v.Confidence > 1 {
		return errors.New("confidence must be a number from 0 to 1")
	}
	return nil
}

// route always chooses. The error says why the models did not, if there are any.
func route(ctx context.Context, models *llm.Client, text string) (r Route, err error) {
	v, _, err := llm.AskJSON[verdict](ctx, models, llm.Request{System: fmt.Sprintf(prompt, registry), Prompt: text, Temperature: 0.3})
	agent, _ := find(func(a Agent) bool { return a.Default })
	switch {
	case err != nil:
		r = Route{Confidence: keywordConfidence, Reasoning: "no keyword calls for another agent", Fallback: true}
		if match, ok := phrase.Parse(keywords).Find(text, librarianID); ok {
			agent, _ = byID(match.Name)
			r.Reasoning = fmt.Sprintf("you said “%s”", text[match.Start:match.End])
		}
	case *v.Confidence < leastConfidence:
		r = Route{Confidence: *v.Confidence, Reasoning: "the model was unsure, so the default agent answers", Fallback: true}
	default:
		agent, _ = byID(v.AgentID)
		r = Route{Confidence: *v.Confidence, Reasoning: v.Reasoning}
	}
	r.AgentID, r.AgentName = agent.ID, agent.Name
	if errors.Is(err, llm.ErrNoModel) {
		return r, nil
	}
	return r, err
}
