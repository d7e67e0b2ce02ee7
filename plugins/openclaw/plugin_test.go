package openclaw_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/cli"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/plan/tool"
	"github.com/dojo/dojo/internal/sys/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dojo": func() { os.Exit(cli.Main()) }})
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func told(t *testing.T, request modeltest.Request, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !request.Contains(part) {
			t.Errorf("the model was not told %q", part)
		}
	}
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

func toolNames() (names []string) {
	for _, t := range tool.All(project.Store{}) {
		names = append(names, t.Name)
	}
	return names
}

func TestManifestDeclaresEveryTool(t *testing.T) {
	manifest, err := os.ReadFile("openclaw.plugin.json")
	must(t, err)
	for _, path := range []string{"contracts.tools", "toolMetadata.@keys"} {
		if diff := cmp.Diff(toolNames(), texts(gjson.GetBytes(manifest, path))); diff != "" {
			t.Errorf("%s (-dojo +manifest):\n%s", path, diff)
		}
	}
}

// One gateway serves every step, since it is slow to start, and each step builds on those before it.
func TestInRealOpenClaw(t *testing.T) {
	h := newHost(t)
	// The gateway's PATH has no dojo, as is usual for a service.
	binary, err := os.ReadFile(testenv.Require(t, "dojo"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(h.home, "dojo"), binary, 0o755))
	h.run(t, "git init --quiet")
	for _, step := range texts(gjson.Get(h.run(t, `./dojo setup openclaw --json --dir "it's a plugin"`), "steps")) {
		h.run(t, step)
	}
	loadsCleanly(t, h)
	h.start(t)
	for _, step := range []struct {
		name string
		run  func(*testing.T, *host)
	}{
		{"init and status", initAndStatus},
		{"a scout's whole turn", scoutTurn},
		{"think on the chat's model", thinkTurn},
		{"a command that OpenClaw cut", cutCommand},
		{"a missing binary", missingBinary},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(t, h) }) {
			return
		}
	}
}

func loadsCleanly(t *testing.T, h *host) {
	report := gjson.Parse(h.run(t, "openclaw plugins inspect dojo --runtime --json"))
	for path, want := range map[string][]string{
		"plugin.status": {"loaded"}, "diagnostics": nil, "commands": {"dojo"},
		"tools.#.names|@flatten": toolNames(), "typedHooks.#.name": {"before_prompt_build"},
	} {
		if diff := cmp.Diff(want, texts(report.Get(path))); diff != "" || !report.Get(path).Exists() {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

func (h *host) read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(h.home, ".openclaw/dojo-genesis/projects/tides", name))
	must(t, err)
	return string(content)
}

func initAndStatus(t *testing.T, h *host) {
	has(t, h.say(t, `/dojo init tides --desc "Tables; $(touch ran) 潮"`), "Created **tides**")
	has(t, h.say(t, "/dojo status"), "Tables; $(touch ran) 潮", "initialized", "/dojo scout")
	if _, err := os.Stat(filepath.Join(h.home, "ran")); err == nil {
		t.Error("chat text reached a shell")
	}
	if bound := gjson.Get(h.read(t, "state.json"), "repository"); bound.Exists() {
		t.Errorf("the project was given to the repository that the gateway runs in: %s", bound)
	}
	has(t, h.say(t, "/dojo init other"), "Created **other**")
}

func scoutTurn(t *testing.T, h *host) {
	h.model.calls("dojo_get_context", `{"projectId": "tides"}`)
	h.model.calls("dojo_update_state", `{"projectId": "nowhere"}`)
	h.model.calls("dojo_save_artifact", `{"projectId": "tides", "outputDir": "scouts", "filename": "v1.0 routes.md", "content": "# Routes\n\nBundle it."}`)
	h.model.calls("dojo_update_state", `{"projectId": "tides", "phase": "scouting", "lastSkill": "strategic-scout"}`)
	h.model.says("I would bundle it.")
	has(t, h.say(t, "/dojo scout @tides bundle the data,\nor fetch it?"), "I would bundle it.")

	requests := h.model.heard(t)
	told(t, requests[0], "Project: tides", `Request: "bundle the data,\nor fetch it?"`, "# Strategic scout")
	for _, s := range skill.All() {
		told(t, requests[0], s.Description)
	}
	offered := texts(gjson.Get(requests[0].Body, "tools.#.function.name"))
	for _, name := range toolNames() {
		if !slices.Contains(offered, name) {
			t.Errorf("%s is not among the model's tools, %v", name, offered)
		}
	}
	told(t, requests[4], `"pendingAction":{"skill":"strategic-scout"`, `there is no project \"nowhere\"`, `"path":"scouts/v1.0-routes.md"`)

	has(t, h.read(t, "scouts/v1.0-routes.md"), "# Routes\n\nBundle it.")
	has(t, h.read(t, "state.json"), `"pendingAction": null`)
	has(t, h.read(t, "PROJECT.md"), "**Phase:** scouting", "Phase changed to scouting", "Saved v1.0-routes.md", "strategic-scout completed")
	has(t, h.say(t, "/dojo status @tides"), "scouting", "/dojo spec")
	has(t, h.run(t, "DOJO_HOME=.openclaw/dojo-genesis ./dojo list"), "tides", "scouting")
}

func thinkTurn(t *testing.T, h *host) {
	h.model.says("Not JSON.")
	h.model.says(`{"summary": "It turns on the signal at sea.", "smallest_test": "Ask three sailors.", "routes": [
		{"name": "Bundle", "description": "Ship it all.", "tradeoffs": "Large."}, {"name": "Fetch", "description": "Load it later.", "tradeoffs": "Needs a signal."}]}`)
	has(t, h.say(t, "/dojo think what are my options for the data?"), "**Scout**", "OpenClaw", "It turns on the signal at sea.", "Ask three sailors.")
	told(t, h.model.heard(t)[0], "You are a thinking partner", "what are my options for the data?")
}

func cutCommand(t *testing.T, h *host) {
	has(t, h.say(t, "/dojo spec @tides "+strings.Repeat("long ", 1000)), "Not done", "4096")
	has(t, h.read(t, "state.json"), `"pendingAction": null`)
}

func missingBinary(t *testing.T, h *host) {
	must(t, os.Remove(filepath.Join(h.home, "dojo")))
	has(t, h.say(t, "/dojo status"), "Cannot run the dojo program", "go install ./cmd/dojo")

	h.model.calls("dojo_get_context", `{}`)
	h.model.says("dojo is missing.")
	has(t, h.say(t, "How is my project?"), "dojo is missing.")
	told(t, h.model.heard(t)[1], "Cannot run the dojo program")
}
