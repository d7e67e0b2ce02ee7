package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// TypesOf lists the types that some rules report.
func TypesOf(rules []Rule) []string {
	types := make([]string, len(rules))
	for i, rule := range rules {
		types[i] = rule.Type
	}
	return types
}

// ParseTypes returns the proper names of types given in any letter case, which must be among the known ones.
func ParseTypes(names, known []string) ([]string, error) {
	var types []string
	for _, name := range names {
		proper := strings.ToUpper(name)
		if !slices.Contains(known, proper) {
			return nil, NoSuchType(name, known)
		}
		types = append(types, proper)
	}
	return types, nil
}

// NoSuchType names the known type that is likely meant or, if none is near, all of them.
func NoSuchType(name string, known []string) error {
	if likely := config.Likely(name, known); likely != "" {
		return fault.Input("usage", "there is no type %q: did you mean %s?", name, likely)
	}
	choices := slices.Compact(slices.Sorted(slices.Values(known)))
	return fault.Input("usage", "there is no type %q: choose from %s", name, strings.Join(choices, ", "))
}

// ValidateThresholds refuses a threshold that no rule has, since a misspelt one would do nothing.
// files are those that the settings came from.
func ValidateThresholds(settings config.Check, rules []Rule, files ...config.File) error {
	var known []string
	for _, rule := range rules {
		known = append(known, slices.Sorted(maps.Keys(rule.Thresholds))...)
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Thresholds)) {
		if !slices.Contains(known, name) {
			const table = "check.thresholds."
			key, likely := table+name, table+config.Nearest(name, known)
			return fault.Input("config", "%s: unknown key %q: did you mean %q?", config.Where(key, files...), key, likely)
		}
	}
	return nil
}
