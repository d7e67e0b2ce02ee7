package claude_test

import (
	"testing"

	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/claude"
)

func TestLiveModel(t *testing.T) {
	t.Parallel()
	agenttest.LiveModel(t, claude.New(), "claude-haiku-4-5", "claude-sonnet-4-5")
}

func TestLiveUnknownModel(t *testing.T) {
	t.Parallel()
	agenttest.LiveUnknownModel(t, claude.New())
}
