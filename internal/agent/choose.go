package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/sys/fault"
)

// None is the name that asks for no agent at all.
const None = "none"

// CodeUnusable is the code of the error for an agent that does not exist or cannot run.
const CodeUnusable = "agent"

// A Roster is the agents that there are to choose from.
type Roster struct {
	// Known are the CLIs that dojo has an adapter for, in the order that they are looked for.
	Known []Adapter
	// Configured are the commands in the settings. One with the name of a known CLI replaces it.
	Configured []Adapter
	// Env is the environment in which they are looked for.
	Env []string
}

func (r Roster) all() []Adapter {
	replaced := func(known Adapter) bool {
		return slices.ContainsFunc(r.Configured, func(own Adapter) bool { return own.Name() == known.Name() })
	}
	return append(slices.DeleteFunc(slices.Clone(r.Known), replaced), r.Configured...)
}

// Providers describes every agent as it is installed here.
func (r Roster) Providers(ctx context.Context) []Provider {
	all := r.all()
	providers := make([]Provider, len(all))
	var probes sync.WaitGroup
	for i, adapter := range all {
		probes.Go(func() { providers[i] = adapter.Probe(ctx, r.Env) })
	}
	probes.Wait()
	return providers
}

// A Choice is the agent to use or, if Adapter is nil, a sentence on why there is none and how to get one.
type Choice struct {
	Adapter Adapter
	WhyNone string
}

// A Chooser picks the agent for one command. It looks for none until it is
// asked to choose, and then keeps to its choice. It is safe for concurrent use.
type Chooser struct {
	roster  Roster
	consent Consent
	// named is the agent that the user named, if they did.
	named Adapter

	mu     sync.Mutex
	choice *Choice
}

// NewChooser returns the chooser of the agent with a name. If that is empty, it
// chooses the first CLI that is logged in, provided that the user consents.
func NewChooser(roster Roster, name string, consent Consent) (*Chooser, error) {
	switch name {
	case None:
		return Chosen(Choice{WhyNone: "it needs an agent: run `dojo work --agent NAME` (`dojo agents` lists them)"}), nil
	case "":
		return &Chooser{roster: roster, consent: consent}, nil
	}
	var names []string
	for _, adapter := range roster.all() {
		if adapter.Name() == name {
			return &Chooser{roster: roster, consent: consent, named: adapter}, nil
		}
		names = append(names, adapter.Name())
	}
	return nil, fault.Input(CodeUnusable,
		"there is no agent %q: choose from %s or none, or define it under [agents.NAME] in the settings",
		name, strings.Join(names, ", "))
}

// Chosen returns a chooser whose choice is already made.
func Chosen(choice Choice) *Chooser { return &Chooser{choice: &choice} }

// Named returns the agent that the user named, without seeing whether it can run. It is nil if they named none.
func (c *Chooser) Named() Adapter { return c.named }

// Choose returns the choice. It is an error if an agent that the user named cannot run.
func (c *Chooser) Choose(ctx context.Context) (Choice, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.choice == nil {
		choice, err := c.look(ctx)
		if err != nil {
			return Choice{}, err
		}
		c.choice = &choice
	}
	return *c.choice, nil
}

func (c *Chooser) look(ctx context.Context) (Choice, error) {
	if c.named != nil {
		if p := c.named.Probe(ctx, c.roster.Env); !p.Found || !p.LoggedIn {
			return Choice{}, fault.Outside(CodeUnusable, "the agent %s cannot run: %s", p.Name, p.Fix)
		}
		return Choice{Adapter: c.named}, nil
	}
	for _, adapter := range c.roster.Known {
		p := adapter.Probe(ctx, c.roster.Env)
		if !p.Found || !p.LoggedIn {
			continue
		}
		agreed, err := c.consent.given(p)
		if err != nil {
			return Choice{}, err
		}
		if !agreed {
			const unasked = "it needs an agent, and dojo spends on none without your word: run `dojo work --agent %s`, which bills to %s"
			return Choice{WhyNone: fmt.Sprintf(unasked, p.Name, p.Billing)}, nil
		}
		return Choice{Adapter: adapter}, nil
	}
	return Choice{WhyNone: "it needs an agent, and none is logged in: `dojo agents` says how to get one"}, nil
}
