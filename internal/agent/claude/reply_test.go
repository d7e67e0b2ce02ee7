package claude_test

import (
	"testing"

	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/claude"
)

func TestLiveReply(t *testing.T) {
	t.Parallel()
	agenttest.LiveReply(t, claude.New(), "Bash", "Read", "Write")
}
