package agenttest

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/sys/proc"
)

// LiveReply has the real CLI stand in for a model. It must offer the model none of the named tools.
func LiveReply(t *testing.T, a agent.Adapter, tools ...string) {
	t.Helper()
	// It is longer than a turn is kept, and varied, or Gemini CLI would take it for a loop.
	long := fmt.Sprint(rand.New(rand.NewPCG(1, 2)).Perm(agent.MaxText / 2))
	model := modeltest.New(t)
	req := agent.Request{Env: model.Env(t, a.Name()), Timeout: 3 * time.Minute, System: "Answer as a lighthouse keeper."}
	home := proc.Getenv(req.Env, "HOME")
	notes, written := filepath.Join(home, "notes.txt"), filepath.Join(home, "written")
	put(t, notes, "the private notes")
	req.Prompt = "/context\nWhat is in @" + notes + " tonight?"

	model.Play(modeltest.Shell("touch "+written), modeltest.Write(written, "x\n"), modeltest.Say(long))
	result, err := agent.Reply(t.Context(), a.(agent.Responder), req)
	if err != nil || result.Final != long || result.Tokens == 0 || (result.CostUSD != nil) != a.ReportsCost() {
		t.Fatalf("got %d bytes, %d tokens, %v", len(result.Final), result.Tokens, err)
	}
	if _, err := os.Stat(written); err == nil || model.Saw("the private notes") || !model.Saw(req.System) || !model.Saw("tonight?") {
		t.Errorf("a tool ran, or the wrong text was sent: %.3000s", model.Requests()[0].Body)
	}
	for _, tool := range tools {
		if strings.Contains(model.Requests()[0].Body, `"name":"`+tool+`"`) {
			t.Errorf("the model was offered %s", tool)
		}
	}

	model.Play(modeltest.Fail(http.StatusUnauthorized))
	result, err = agent.Reply(t.Context(), a.(agent.Responder), req)
	if err == nil || result.Fault == nil || result.Fault.Kind != agent.Login {
		t.Errorf("with a bad login: %+v, %v", result, err)
	}
}
