package check

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
)

// A Set is the rules in force in one repository, under its settings. It is safe for concurrent use.
type Set struct {
	// known has the disabled rules too.
	known, enabled []Rule
	settings       config.Check
	untrusted      []Untrusted
}

// Untrusted stands for rules that may not run until the user trusts them.
type Untrusted struct {
	Name  string
	Types []string
	// AnyType means that their types cannot be known without running them.
	AnyType bool
}

// NewSet returns the set of the rules that the settings do not disable.
func NewSet(rules []Rule, settings config.Check, untrusted ...Untrusted) *Set {
	s := &Set{settings: settings, untrusted: untrusted}
	for _, rule := range rules {
		rule.Name = rule.name()
		s.known = append(s.known, rule)
		if !s.disables(rule.Type) {
			s.enabled = append(s.enabled, rule)
		}
	}
	return s
}

func (s *Set) disables(problemType string) bool {
	return slices.ContainsFunc(s.settings.Disable, func(name string) bool { return strings.EqualFold(name, problemType) })
}

// Rules returns the rules that are enabled.
func (s *Set) Rules() []Rule { return slices.Clone(s.enabled) }

// WithoutSlow returns the set less its slow rules.
func (s *Set) WithoutSlow() *Set {
	quick := *s
	quick.enabled = slices.DeleteFunc(s.Rules(), func(rule Rule) bool { return rule.Slow })
	return &quick
}

// Ignores reports whether the settings keep every rule from reporting on a path.
func (s *Set) Ignores(path string) bool { return tree.Match(s.settings.Ignore, path) }

// Skipped returns an entry for each capability that did not run because it is not trusted.
func (s *Set) Skipped() []Skipped {
	var skipped []Skipped
	for _, u := range s.untrusted {
		skipped = append(skipped, Skipped{u.Name, "this capability is not trusted: read it, then run `dojo trust`"})
	}
	return skipped
}

// Triggers lists those that the enabled rules name, as far as they can run.
func (s *Set) Triggers() []Trigger {
	var triggers []Trigger
	for _, rule := range s.enabled {
		if rule.canRun() {
			triggers = append(triggers, rule.Triggers...)
		}
	}
	return triggers
}

// Listeners returns a call to each rule that listens to a trigger, which fires with these changed files.
func (s *Set) Listeners(fired Trigger, files []string) []Call {
	var calls []Call
	for _, rule := range s.enabled {
		if concerned, listens := rule.listensTo(fired, files); listens {
			calls = append(calls, rule.callOn(fired, concerned))
		}
	}
	return calls
}

// ForScan returns the calls of `dojo check` and `dojo work`: to the rules of the given
// types whatever their triggers or, with no type, to those that listen to [AfterScan].
func (s *Set) ForScan(types ...string) []Call {
	scan := Trigger{Name: AfterScan}
	if len(types) == 0 {
		return s.Listeners(scan, nil)
	}
	var calls []Call
	for _, rule := range s.enabled {
		if slices.Contains(types, rule.Type) {
			calls = append(calls, rule.callOn(scan, nil))
		}
	}
	return calls
}

// Rule returns the enabled rule with a name.
func (s *Set) Rule(name string) (Rule, bool) {
	at := slices.IndexFunc(s.enabled, func(rule Rule) bool { return rule.Name == name })
	if at < 0 {
		return Rule{}, false
	}
	return s.enabled[at], true
}

// RulesFor returns the enabled rules that some calls name, in the set's order.
func (s *Set) RulesFor(calls []Call) []Rule {
	return slices.DeleteFunc(s.Rules(), func(rule Rule) bool {
		return !slices.ContainsFunc(calls, func(c Call) bool { return c.Check == rule.Name })
	})
}

// Foreign reports whether a call is to a rule that only another program has. A scan
// would pass over it, and its findings would seem to be gone, as a disabled rule's are.
func (s *Set) Foreign(call Call) bool {
	_, enabled := s.Rule(call.Check)
	return !enabled && !call.HasOccasion() && !s.disables(call.Check)
}

// Types is like [ParseTypes], among the types of the set's rules, enabled or not, and some more.
func (s *Set) Types(names []string, more ...string) ([]string, error) {
	known := slices.Clone(more)
	for _, u := range s.untrusted {
		known = append(known, u.Types...)
		if u.AnyType {
			for _, name := range names {
				known = append(known, strings.ToUpper(name))
			}
		}
	}
	return ParseTypes(names, append(known, TypesOf(s.known)...))
}

// TypesWithTemplate returns the types of the rules, enabled or not, whose [Rule.Template] has a name.
func (s *Set) TypesWithTemplate(name string) []string {
	var types []string
	for _, rule := range s.known {
		if rule.Template != "" && strings.EqualFold(rule.Template, name) && !slices.Contains(types, rule.Type) {
			types = append(types, rule.Type)
		}
	}
	return types
}
