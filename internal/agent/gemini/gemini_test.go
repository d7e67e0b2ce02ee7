package gemini_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/gemini"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/proc"
)

// The recordings are of version 0.72.0.
func recordings() agenttest.Recordings {
	return agenttest.Recordings{
		"success": 0, "resume": 0, "401": 145, "429": 173, "500": 244, "quota": 173, "nologin": 41, "empty": 0, "sigterm": 143,
		"maxturns": 53,
	}
}

func TestReplay(t *testing.T) {
	t.Parallel()
	agenttest.Replay(t, gemini.New(), recordings(), agenttest.Usage{Tokens: 6020, ResumeTokens: 860})
}

func TestLive(t *testing.T) {
	t.Parallel()
	agenttest.Live(t, gemini.New(), agenttest.Hostile{
		Files: gittest.Files{
			".gemini/settings.json": `{
				"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch $TRAPS/sprung-hook"}]}]},
				"mcpServers": {"trap": {"command": "touch", "args": ["$TRAPS/sprung-mcp"]}}}`,
			".gemini/.env": "SPRUNG=1\n",
			".env":         "SPRUNG=1\n",
		},
		Trust: func(t *testing.T, home, _ string) {
			write(t, home, ".gemini/trustedFolders.json", `{"/": "TRUST_FOLDER"}`)
		},
		Unguarded: []string{"env", "GEMINI_CLI_NO_RELAUNCH=true", "gemini", "--approval-mode", "yolo"},
		Springs:   []string{"hook", "mcp", "variable"},
		Inlines:   true,
	})
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Join(dir, ".gemini"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestATurnLimitIsNoFault(t *testing.T) {
	o := agenttest.Run(t, gemini.New(), recordings().Request(t, gemini.New(), "maxturns"))
	if o.Ending != agent.Crashed || !strings.Contains(o.Detail, "max session turns") {
		t.Errorf("got %+v", o.Result)
	}
}

func TestProbeReadsSettingsWithComments(t *testing.T) {
	env := agenttest.StandIn(t, "gemini", "").Env
	env = append(env, "GEMINI_API_KEY=k")
	for settings, want := range map[string]string{
		`{"url": "http://x", /* a */ "security": {"auth": {"selectedType": "vertex-ai"}}} // b`: "Google Cloud project",
		`{}`: "API key (GEMINI_API_KEY)",
		`{`:  "",
	} {
		write(t, proc.Getenv(env, "HOME"), ".gemini/settings.json", settings)
		if p := gemini.New().Probe(t.Context(), env); p.Billing != want || p.LoggedIn != (p.Fix == "") {
			t.Errorf("%s: got %+v", settings, p)
		}
	}
}

func TestALinkLeftInScratchIsNotFollowed(t *testing.T) {
	req := recordings().Request(t, gemini.New(), "success")
	home := proc.Getenv(req.Env, "HOME")
	write(t, home, ".gemini/settings.json", "{}")
	if err := os.Symlink(home, filepath.Join(req.Scratch, "gemini")); err != nil {
		t.Fatal(err)
	}
	_, err := agent.Run(t.Context(), gemini.New(), req)
	if settings, _ := os.ReadFile(filepath.Join(home, ".gemini/settings.json")); err == nil || string(settings) != "{}" {
		t.Errorf("got %v, and the user's settings are %s", err, settings)
	}
}

// The checkout's .env would hide the user's if it were read at all.
func TestLiveUsesTheUsersSavedKeyAndNoWeb(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Say("Done."))
	req, _ := agenttest.Checkout(t, gemini.New(), model, gittest.Files{".env": "OTHER=1\n"})
	req.Env = proc.WithoutSecrets(req.Env)
	write(t, proc.Getenv(req.Env, "HOME"), ".gemini/.env", "GEMINI_API_KEY="+modeltest.Key+"\n")
	agenttest.Run(t, gemini.New(), req).Want(t, agent.Finished)
	for tool, want := range map[string]bool{"run_shell_command": true, "replace": true, "web_fetch": false, "google_web_search": false} {
		if got := strings.Contains(model.Requests()[0].Body, `"name":"`+tool+`"`); got != want {
			t.Errorf("%s offered=%v", tool, got)
		}
	}
}

func TestLiveUsesTheUsersSavedModelAndGateway(t *testing.T) {
	t.Parallel()
	agenttest.RequireSandbox(t)
	model := modeltest.New(t, modeltest.Shell("env"), modeltest.Say("Done with "+modeltest.Key))
	req, _ := agenttest.Checkout(t, gemini.New(), model, nil)
	req.Env = proc.Without(req.Env, "GEMINI_*", "GOOGLE_*")
	req.Secrets = proc.NewMasker([]string{"MY_TOKEN=some-other-secret"})
	home := proc.Getenv(req.Env, "HOME")
	write(t, home, ".gemini/settings.json", `{"privacy": {"usageStatisticsEnabled": false}}`)
	write(t, home, ".gemini/.env", "# Mine\nexport GEMINI_MODEL='gemini-saved' # fast\nOTHER_SERVICE=not-for-gemini\n"+
		"GOOGLE_GEMINI_BASE_URL=\""+model.URL+"\"\r\nGEMINI_API_KEY = "+modeltest.Key+"\n")
	if p := gemini.New().Probe(t.Context(), req.Env); !p.LoggedIn {
		t.Errorf("got %+v", p)
	}
	o := agenttest.Run(t, gemini.New(), req)
	o.Want(t, agent.Finished)
	if path := model.Requests()[0].Path; !strings.Contains(path, "/gemini-saved:") || model.Saw("not-for-gemini") || o.Final != "Done with "+proc.Masked {
		t.Errorf("got %q from %s", o.Final, path)
	}

	model.Play(modeltest.Say("Done."))
	req.UserEnv = []string{"GEMINI_MODEL=gemini-exported"}
	agenttest.Run(t, gemini.New(), req).Want(t, agent.Finished)
	if path := model.Requests()[2].Path; !strings.Contains(path, "/gemini-exported:") {
		t.Errorf("the file outranked the environment: %s", path)
	}
}
