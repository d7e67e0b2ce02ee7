package claude_test

import (
	"slices"
	"testing"

	"github.com/dojo/dojo/internal/agent/claude"
)

func TestAProviderThatIsSwitchedOffOpensNothing(t *testing.T) {
	for value, on := range map[string]bool{"1": true, "True": true, "0": false, "false": false} {
		needs := claude.New().Needs([]string{"HOME=" + t.TempDir(), "CLAUDE_CODE_USE_BEDROCK=" + value})
		if slices.Contains(needs.Env, "AWS_*") != on || slices.Contains(needs.Hosts, "api.anthropic.com") == on {
			t.Errorf("with %q it gets %q and %q", value, needs.Env, needs.Hosts)
		}
	}
}
