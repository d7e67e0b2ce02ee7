package acp

import (
	"fmt"
	"slices"
	"strings"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/dojo/dojo/internal/agent"
)

// mostListed bounds the models that an error names, since a router offers hundreds.
const mostListed = 40

// chooseModel sets the request's model, if it has one, and goes on to the prompt.
func (s *session) chooseModel(options []protocol.SessionConfigOption) {
	selector := modelSelector(options)
	if selector != nil && len(choicesOf(selector)) == 0 {
		s.rec.Fail(agent.LoginFault(s.program.Agent, "it has no model to offer", s.loginFix()))
		return
	}
	if s.req.Model == "" {
		s.prompt()
		return
	}
	if selector == nil && s.req.Previous != nil {
		s.giveUp("cannot set the model of a resumed conversation")
		return
	}
	if selector == nil {
		const fix = "name no model to dojo, and choose it with the program's own arguments, in `acp` under [agents.%s]"
		cause := fmt.Sprintf("it offers no choice of model, so %q cannot be set", s.req.Model)
		s.rec.Fail(agent.StartupFault(s.program.Agent, cause, fmt.Sprintf(fix, s.program.Agent)))
		return
	}
	choices := choicesOf(selector)
	refuse := func(cause string) {
		s.rec.Fail(agent.StartupFault(s.program.Agent, cause, "its models are "+listModels(choices, s.req.Model)))
	}
	value, offered := findModel(choices, s.req.Model)
	if !offered {
		refuse(fmt.Sprintf("it has no model %q", s.req.Model))
		return
	}
	request := protocol.SetSessionConfigOptionRequest{
		ValueId: &protocol.SetSessionConfigOptionValueId{SessionId: s.id, ConfigId: selector.Id, Value: value},
	}
	call(s.peer, protocol.AgentMethodSessionSetConfigOption, request, func(set protocol.SetSessionConfigOptionResponse) {
		if now := modelSelector(set.ConfigOptions); now != nil && now.CurrentValue != value {
			refuse(fmt.Sprintf("it keeps the model %q in place of %q", now.CurrentValue, value))
			return
		}
		s.prompt()
	}, func(e *protocol.RequestError) {
		refuse(fmt.Sprintf("it refuses the model %q: %s", value, describe(e)))
	})
}

// modelSelector returns the option that chooses the model, or nil. A category is optional, so the usual id will do.
func modelSelector(options []protocol.SessionConfigOption) (found *protocol.SessionConfigOptionSelect) {
	for _, option := range options {
		switch selector := option.Select; {
		case selector == nil:
		case selector.Id == "model":
			return selector
		case found == nil && selector.Category != nil && *selector.Category == protocol.SessionConfigOptionCategoryModel:
			found = selector
		}
	}
	return found
}

func choicesOf(selector *protocol.SessionConfigOptionSelect) (choices []protocol.SessionConfigSelectOption) {
	if flat := selector.Options.Ungrouped; flat != nil {
		return *flat
	}
	if groups := selector.Options.Grouped; groups != nil {
		for _, group := range *groups {
			choices = append(choices, group.Options...)
		}
	}
	return choices
}

// findModel takes a model's value, or else the name that the agent shows for it.
func findModel(choices []protocol.SessionConfigSelectOption, model string) (value protocol.SessionConfigValueId, found bool) {
	for _, choice := range choices {
		if string(choice.Value) == model {
			return choice.Value, true
		}
		if !found && strings.EqualFold(choice.Name, model) {
			value, found = choice.Value, true
		}
	}
	return value, found
}

// listModels names the choices, starting with those that have the most words of the wanted one.
func listModels(choices []protocol.SessionConfigSelectOption, wanted string) string {
	words := strings.FieldsFunc(strings.ToLower(wanted), func(r rune) bool { return strings.ContainsRune("/-.: ", r) })
	likeness := func(value string) (shared int) {
		for _, word := range words {
			if strings.Contains(strings.ToLower(value), word) {
				shared++
			}
		}
		return shared
	}
	var values []string
	for _, choice := range choices {
		values = append(values, string(choice.Value))
	}
	slices.SortStableFunc(values, func(a, b string) int { return likeness(b) - likeness(a) })
	if len(values) > mostListed {
		return fmt.Sprintf("%s, and %d more", strings.Join(values[:mostListed], ", "), len(values)-mostListed)
	}
	return strings.Join(values, ", ")
}
