package modeltest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/sys/proc"
)

// The protocols are tested by the real CLIs, in their adapters' packages.

func TestPathHidesTheMachinesAgentsButNotTheirNeighbours(t *testing.T) {
	bin := t.TempDir()
	visible := map[string]bool{"claude": false, "codex": false, "gemini": false, "opencode": false, "git": true}
	for name := range visible {
		if err := os.WriteFile(filepath.Join(bin, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	env := []string{"PATH=" + modeltest.Path(t)}
	for name, want := range visible {
		if _, err := proc.LookPath(name, env); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}
