package agent

import (
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// Postures lists the stances that an agent can be given.
func Postures() []string {
	return []string{"witness", "groundwork", "fixer", "weaver", "scout", "steward"}
}

// PostureFor returns the posture that suits a problem type.
func PostureFor(problemType string) string {
	switch strings.ToUpper(problemType) {
	case "STALE_SYNC", "STALE_IMPL", "DOC_DELTA":
		return "witness"
	case "UNDOCUMENTED", "INCOMPLETE_CHAIN", "MISSING_TESTS":
		return "groundwork"
	case "BROKEN_IMPL_LINK", "DOC_LINK_INTEGRITY":
		return "weaver"
	case "MONOLITH", "LARGE_DOC_MODULE":
		return "scout"
	case "ESCALATION", "SUGGESTION":
		return "steward"
	default:
		return "fixer"
	}
}

// ValidatePostures refuses settings that give a type a posture which there is not. files are those that they came from.
func ValidatePostures(types map[string]config.Type, files ...config.File) error {
	for _, name := range slices.Sorted(maps.Keys(types)) {
		posture := types[name].Posture
		if posture != "" && !slices.Contains(Postures(), strings.ToLower(posture)) {
			key := "types." + name + ".posture"
			return fault.Input("config", "%s: %s is %q, and must be one of %s",
				config.Where(key, files...), key, posture, strings.Join(Postures(), ", "))
		}
	}
	return nil
}
