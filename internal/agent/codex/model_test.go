package codex_test

import (
	"testing"

	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/codex"
)

func TestLiveModel(t *testing.T) {
	t.Parallel()
	agenttest.LiveModel(t, codex.New(), "first-model", "second-model")
}

func TestLiveUnknownModel(t *testing.T) {
	t.Parallel()
	agenttest.LiveUnknownModel(t, codex.New())
}
