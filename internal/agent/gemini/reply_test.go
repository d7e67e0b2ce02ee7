package gemini_test

import (
	"testing"

	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/gemini"
)

func TestLiveReply(t *testing.T) {
	t.Parallel()
	agenttest.LiveReply(t, gemini.New(), "run_shell_command", "read_file", "write_file")
}
