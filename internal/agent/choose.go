package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// None is the name that asks for no agent at all.
const None = "none"

// Preferences say which agents the user and the repository want for a run.
type Preferences struct {
	// Named are the user's choices, and Suggested a repository's, which need the user's consent.
	Named, Suggested config.Cast
	// Model is that of the run's own agent, in place of the one in its settings.
	Model string
	// Agreed names more agents that the user lets dojo spend on.
	Agreed []string
}

// A Choice is the agents to use or, if Adapter is nil, a sentence on why there is none and how to get one.
type Choice struct {
	Adapter Adapter
	WhyNone string
	// Fallback are the agents to go on with, in order, when a quota is spent.
	Fallback []Adapter
	// Warnings say which of those that were asked for cannot be used.
	Warnings []string

	// examiner is the one that was named. With none, known holds the CLIs that may examine.
	examiner Adapter
	known    []Adapter
}

// Examiners returns who may examine the work of an agent, the best first.
// Unless one was named, only a known CLI is examined: by another vendor's, or else by itself.
func (c Choice) Examiners(fixer Adapter) []Adapter {
	switch {
	case c.examiner != nil:
		return []Adapter{c.examiner}
	case !among(c.known, fixer):
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(c.known), func(a Adapter) bool { return a.Name() == fixer.Name() })
	return append(others, fixer)
}

// All returns each agent that may run: the chosen one, the fallbacks, and their examiners.
func (c Choice) All() (all []Adapter) {
	if c.Adapter == nil {
		return nil
	}
	for _, fixer := range append([]Adapter{c.Adapter}, c.Fallback...) {
		for _, adapter := range append([]Adapter{fixer}, c.Examiners(fixer)...) {
			if !among(all, adapter) {
				all = append(all, adapter)
			}
		}
	}
	return all
}

// A Chooser picks the agents for one command. It looks for none until it is
// asked to choose, and then keeps to its choice. It is safe for concurrent use.
type Chooser struct {
	roster      Roster
	preferences Preferences
	consent     Consent

	mu     sync.Mutex
	choice *Choice
}

// NewChooser returns a chooser, provided that every name is an agent's. With no agent named, it chooses
// the first CLI that is logged in, if the user consents. With consent, a suggested one comes before either.
func NewChooser(roster Roster, preferences Preferences, consent Consent) (*Chooser, error) {
	if err := config.ValidateModel(preferences.Model); err != nil {
		return nil, fault.Input("usage", "%w", err)
	}
	for _, cast := range []config.Cast{preferences.Named, preferences.Suggested} {
		for _, name := range append([]string{cast.Agent, cast.Examiner}, cast.Fallback...) {
			if _, err := roster.find(name); err != nil {
				return nil, err
			}
		}
	}
	return &Chooser{roster: roster, preferences: preferences, consent: consent}, nil
}

func (c *Chooser) adapter(name string) Adapter {
	adapter, _ := c.roster.find(name) // NewChooser has found it
	return adapter
}

// Named returns the agent that the user named, without seeing whether it can run. It is nil if they named none.
func (c *Chooser) Named() Adapter { return c.adapter(c.preferences.Named.Agent) }

// Choose returns the choice. It is an error if an agent or an examiner that the user named cannot run.
func (c *Chooser) Choose(ctx context.Context) (Choice, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.choice == nil {
		choice, err := c.chooseAgent(ctx)
		if err == nil && choice.Adapter != nil {
			err = c.complete(ctx, &choice)
		}
		if err != nil {
			return Choice{}, err
		}
		c.choice = &choice
	}
	return *c.choice, nil
}

// complete adds the rest to a choice that has its agent.
func (c *Chooser) complete(ctx context.Context, choice *Choice) error {
	choice.Adapter = WithModel(choice.Adapter, c.preferences.Model)
	if err := c.consent.RequireConfinement(); err != nil {
		return err
	}
	if err := c.addFallback(ctx, choice); err != nil {
		return err
	}
	return c.addExaminers(ctx, choice)
}

func (c *Chooser) chooseAgent(ctx context.Context) (Choice, error) {
	if c.preferences.Named.Agent == None {
		return Choice{WhyNone: "it needs an agent: run `dojo work --agent NAME` (`dojo agents` lists them)"}, nil
	}
	var candidates []Adapter
	if suggested := c.adapter(c.preferences.Suggested.Agent); suggested != nil {
		candidates = append(candidates, suggested)
	}
	named := c.Named()
	if named == nil {
		candidates = append(candidates, c.roster.Known...)
	}
	for _, adapter := range candidates {
		p := adapter.Probe(ctx, c.roster.Env)
		if !p.ready() {
			continue
		}
		agreed, err := c.consent.toSpend(p)
		switch {
		case err != nil:
			return Choice{}, err
		case agreed:
			return Choice{Adapter: adapter}, nil
		case named == nil:
			const noConsent = "it needs an agent, and dojo spends on none without your word: " +
				"run `dojo work --agent %s`, which bills to %s"
			return Choice{WhyNone: fmt.Sprintf(noConsent, p.Name, p.Billing)}, nil
		}
	}
	if named == nil && len(c.roster.Configured) > 0 {
		const unnamed = "it needs an agent, and dojo starts one from [agents] only if you name it: " +
			"run `dojo work --agent %s`, or set work.agent"
		return Choice{WhyNone: fmt.Sprintf(unnamed, c.roster.Configured[0].Name())}, nil
	}
	if named == nil {
		return Choice{WhyNone: "it needs an agent, and none is logged in: `dojo agents` says how to get one"}, nil
	}
	return Choice{Adapter: named}, c.require(ctx, "agent", named)
}

func (p Provider) ready() bool { return p.Found && p.LoggedIn }

func (c *Chooser) require(ctx context.Context, role string, adapter Adapter) error {
	if p := adapter.Probe(ctx, c.roster.Env); !p.ready() {
		return fault.Outside(CodeUnusable, "the %s %s cannot run: %s", role, p.Name, p.Fix)
	}
	return nil
}

// usable reports whether an agent that a repository suggests can run, and has the user's consent.
func (c *Chooser) usable(ctx context.Context, adapter Adapter) (bool, error) {
	if p := adapter.Probe(ctx, c.roster.Env); p.ready() {
		return c.consent.toSpend(p)
	}
	return false, nil
}

// addFallback adds the fallbacks that can run. One that the user named and that cannot is worth a warning.
func (c *Chooser) addFallback(ctx context.Context, choice *Choice) error {
	for _, name := range slices.Concat(c.preferences.Named.Fallback, c.preferences.Suggested.Fallback) {
		adapter := c.adapter(name)
		if name == choice.Adapter.Name() || among(choice.Fallback, adapter) {
			continue
		}
		if slices.Contains(c.preferences.Named.Fallback, name) {
			if err := c.require(ctx, "fallback", adapter); err != nil {
				choice.Warnings = append(choice.Warnings, err.Error())
				continue
			}
		} else {
			usable, err := c.usable(ctx, adapter)
			if err != nil {
				return err
			}
			if !usable {
				continue
			}
		}
		choice.Fallback = append(choice.Fallback, adapter)
	}
	return nil
}

// addExaminers adds the examiner that was named or else the known CLIs that the user lets dojo spend on.
func (c *Chooser) addExaminers(ctx context.Context, choice *Choice) (err error) {
	choice.examiner, err = c.Examiner(ctx)
	if err != nil || choice.examiner != nil || c.preferences.Named.Examiner == None {
		return err
	}
	for _, adapter := range c.roster.known() {
		inUse := adapter.Name() == choice.Adapter.Name() || among(choice.Fallback, adapter)
		agreed := slices.Contains(c.preferences.Agreed, adapter.Name()) || c.consent.has(adapter.Name())
		if inUse || agreed && adapter.Probe(ctx, c.roster.Env).ready() {
			choice.known = append(choice.known, adapter)
		}
	}
	return nil
}

// Examiner returns the examiner that was named, or nil if none was. It is an error if the user's own choice cannot run.
func (c *Chooser) Examiner(ctx context.Context) (Adapter, error) {
	if suggested := c.adapter(c.preferences.Suggested.Examiner); suggested != nil {
		usable, err := c.usable(ctx, suggested)
		if err != nil {
			return nil, err
		}
		if usable {
			return suggested, c.consent.RequireConfinement()
		}
	}
	examiner := c.adapter(c.preferences.Named.Examiner)
	if examiner == nil {
		return nil, nil
	}
	return examiner, errors.Join(c.require(ctx, "examiner", examiner), c.consent.RequireConfinement())
}
