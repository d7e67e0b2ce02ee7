package claude_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/claude"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// renewing returns a proxy behind which every host is a server that renews logins.
func renewing(t *testing.T) string {
	return agenttest.EveryHost(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "dummy-access-2", "refresh_token": "dummy-renewed", "expires_in": 28800, "scope": "user:inference"}`)
	})
}

// A renewal that is not saved logs the user out.
func TestLiveARenewedLoginIsSaved(t *testing.T) {
	t.Parallel()
	agenttest.RequireSandbox(t)
	for _, mechanism := range sandbox.Candidates() {
		req, _ := agenttest.Checkout(t, claude.New(), modeltest.New(t, modeltest.Say("Done.")), nil)
		req.Env = append(proc.WithoutSecrets(req.Env), "NODE_TLS_REJECT_UNAUTHORIZED=0")
		req.Policy.Mechanism, req.Policy.UserEnv = mechanism, []string{"HTTPS_PROXY=" + renewing(t), "NO_PROXY=127.0.0.1"}
		file := filepath.Join(proc.Getenv(req.Env, "HOME"), ".claude/.credentials.json")
		const expired = `{"claudeAiOauth": {"accessToken": "dummy-access", "refreshToken": "dummy-first", "expiresAt": 1, "scopes": ["user:inference"]}}`
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(expired), 0o600); err != nil {
			t.Fatal(err)
		}
		agenttest.Run(t, claude.New(), req).Want(t, agent.Finished)
		if saved, _ := os.ReadFile(file); !strings.Contains(string(saved), "dummy-renewed") {
			t.Errorf("under %s, the login is %s", mechanism, saved)
		}
	}
}
