package agent

import "strings"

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
