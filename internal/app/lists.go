package app

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/claude"
	"github.com/dojo/dojo/internal/agent/codex"
	"github.com/dojo/dojo/internal/agent/gemini"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/acceptance"
	"github.com/dojo/dojo/internal/referee/change"
	"github.com/dojo/dojo/internal/referee/commands"
	"github.com/dojo/dojo/internal/referee/regressions"
	"github.com/dojo/dojo/internal/referee/resolved"
	"github.com/dojo/dojo/internal/referee/scope"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// Rules lists the built-in rules.
func Rules() []check.Rule { return slices.Concat(docRules(), codeRules()) }

// gates lists the referee's gates in the order that they run.
func gates() []referee.Gate {
	return []referee.Gate{
		change.Gate(),
		scope.Gate(),
		resolved.Gate(),
		regressions.Gate(),
		tamper.Gate(),
		acceptance.Gate(),
		commands.Gate(),
	}
}

// adapters lists the agent CLIs in the order that they are looked for.
func adapters() []agent.Adapter {
	return []agent.Adapter{
		claude.New(),
		codex.New(),
		gemini.New(),
	}
}

// AddRules adds the rules of a program that embeds dojo. It comes before any other use of r.
func (r *Repository) AddRules(rules []check.Rule) error {
	for _, rule := range rules {
		if _, unknown := Types([]string{rule.Type}, r.extraTypes()...); unknown == nil {
			return fault.Input("rule", "the type %s is taken: give the rule another", rule.Type)
		}
		r.extra = append(r.extra, rule)
	}
	return nil
}

func (r *Repository) extraTypes() (types []string) {
	for _, rule := range r.extra {
		types = append(types, rule.Type)
	}
	return types
}

func enabledRules(cfg config.Config, extra ...check.Rule) []check.Rule {
	return slices.DeleteFunc(append(Rules(), extra...), func(r check.Rule) bool {
		return slices.ContainsFunc(cfg.Check.Disable, func(name string) bool { return strings.EqualFold(name, r.Type) })
	})
}

// Types returns the proper names of types given in any letter case, among the built-in ones and more.
func Types(names []string, more ...string) ([]string, error) {
	known := slices.Concat([]string{task.Request, task.Track}, more, RuleTypes())
	types := make([]string, len(names))
	for i, name := range names {
		if types[i] = strings.ToUpper(name); !slices.Contains(known, types[i]) {
			return nil, NoSuchType(name, known)
		}
	}
	return types, nil
}

// RuleTypes lists the types that the built-in rules report.
func RuleTypes() (types []string) {
	for _, rule := range Rules() {
		types = append(types, rule.Type)
	}
	return types
}

// NoSuchType names the known type that is likely meant or, if none is near, all of them.
func NoSuchType(name string, known []string) error {
	if likely := config.Likely(name, known); likely != "" {
		return fault.Input("usage", "there is no type %q: did you mean %s?", name, likely)
	}
	return fault.Input("usage", "there is no type %q: choose from %s", name, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
}

// misspelt warns of settings for a type that nothing reports. Types are open, so that is no error.
// With capabilities about, any name may be one of theirs.
func (r *Repository) misspelt(cfg config.Config) (warnings []string) {
	for _, dir := range []string{capability.Dir, capability.PythonDir} {
		if _, err := os.Stat(filepath.Join(r.Git.Root, dir)); err == nil {
			return nil
		}
	}
	for _, name := range slices.Concat(cfg.Check.Disable, slices.Sorted(maps.Keys(cfg.Types))) {
		if _, err := Types([]string{name}, r.extraTypes()...); err != nil {
			warnings = append(warnings, "in the settings, "+err.Error())
		}
	}
	return warnings
}

func checkPostures(cfg config.Config, files ...config.File) error {
	for _, name := range slices.Sorted(maps.Keys(cfg.Types)) {
		if posture := cfg.Types[name].Posture; posture != "" && !slices.Contains(agent.Postures(), strings.ToLower(posture)) {
			key := "types." + name + ".posture"
			return fault.Input("config", "%s: %s is %q, and must be one of %s", config.Where(key, files...), key, posture, strings.Join(agent.Postures(), ", "))
		}
	}
	return nil
}
