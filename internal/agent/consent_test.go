package agent_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent"
)

func TestAnAgentRunsUnconfinedOnlyWithTheUsersWord(t *testing.T) {
	consent := agent.Consent{Dir: t.TempDir(), Unconfined: func() string { return "no namespaces" }}
	if err := consent.RequireConfinement(); err == nil || !strings.Contains(err.Error(), "`confine = false`") {
		t.Errorf("with nobody to ask, got %v", err)
	}
	var asked []string
	consent.Ask = func(question string) (bool, error) {
		asked = append(asked, question)
		return true, nil
	}
	for range 2 {
		if err := consent.RequireConfinement(); err != nil {
			t.Error(err)
		}
	}
	if len(asked) != 1 || !strings.Contains(asked[0], "no namespaces") {
		t.Errorf("asked %q", asked)
	}
}
