package codex_test

import (
	"testing"

	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/codex"
)

func TestLiveReply(t *testing.T) {
	t.Parallel()
	agenttest.LiveReply(t, codex.New(), "exec_command", "view_image")
}
