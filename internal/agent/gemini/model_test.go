package gemini_test

import (
	"testing"

	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/gemini"
)

func TestLiveModel(t *testing.T) {
	t.Parallel()
	agenttest.LiveModel(t, gemini.New(), "gemini-first", "gemini-second")
}

func TestLiveUnknownModel(t *testing.T) {
	t.Parallel()
	agenttest.LiveUnknownModel(t, gemini.New())
}
