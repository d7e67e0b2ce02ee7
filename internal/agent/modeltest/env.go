package modeltest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/testenv"
)

// Key is the API key in an [Server.Env].
const Key = "dummy-key-for-the-scripted-model"

const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "CODEX_API_KEY"
wire_api = "responses"
`

// Naming a model spares the request in which Gemini CLI asks which one to use.
const geminiSettings = `{
	"model": {"name": "flash"},
	"security": {"auth": {"selectedType": "gemini-api-key"}},
	"privacy": {"usageStatisticsEnabled": false},
	"telemetry": {"enabled": false},
	"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}`

const openCodeSettings = `{
	"$schema": "https://opencode.ai/config.json",
	"model": "anthropic/claude-sonnet-4-5",
	"enabled_providers": ["anthropic"]
}`

// Env returns a whole environment in which the real CLI ("claude", "codex", "gemini"
// or "opencode") talks to s and to nothing else: a new HOME and TMPDIR, a dummy key,
// no telemetry, and a PATH with no other agent CLI on it.
//
// The CLI comes from the directory that DOJO_TEST_AGENTS names. Without it the
// test ends as [testenv.Missing] does, and under -short it is skipped.
func (s *Server) Env(tb testing.TB, cli string) []string {
	tb.Helper()
	if testing.Short() {
		tb.Skip("runs the real " + cli)
	}
	agents := os.Getenv("DOJO_TEST_AGENTS")
	program := filepath.Join(agents, cli)
	if _, err := os.Stat(program); err != nil || !filepath.IsAbs(agents) {
		testenv.Missing(tb, cli+" in the directory whose absolute path is in DOJO_TEST_AGENTS")
	}
	home, bin := tb.TempDir(), tb.TempDir()
	must(tb, os.Symlink(program, filepath.Join(bin, cli)))
	configure := func(name, content string) {
		path := filepath.Join(home, name)
		must(tb, os.MkdirAll(filepath.Dir(path), 0o700))
		must(tb, os.WriteFile(path, []byte(content), 0o600))
	}
	env := []string{"HOME=" + home, "TMPDIR=" + tb.TempDir(), "PATH=" + bin + ":" + Path(tb)}
	switch cli {
	case "claude":
		return append(env, "ANTHROPIC_BASE_URL="+s.URL, "ANTHROPIC_API_KEY="+Key,
			"DISABLE_TELEMETRY=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	case "codex":
		testenv.Require(tb, "node")
		configure(".codex/config.toml", fmt.Sprintf(codexConfig, s.URL))
		return append(env, "CODEX_API_KEY="+Key)
	case "gemini":
		testenv.Require(tb, "node")
		configure(".gemini/settings.json", geminiSettings)
		return append(env, "GOOGLE_GEMINI_BASE_URL="+s.URL, "GEMINI_API_KEY="+Key)
	case "opencode":
		configure(".config/opencode/opencode.json", openCodeSettings)
		// OpenCode installs a package beside its settings, unless it seems to be there.
		configure(".config/opencode/node_modules/.keep", "")
		configure(".config/opencode/package-lock.json", `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`)
		return append(env, "ANTHROPIC_BASE_URL="+s.URL+"/opencode/v1", "ANTHROPIC_API_KEY="+Key,
			"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1")
	}
	tb.Fatalf("the scripted model cannot drive %q", cli)
	return nil
}

// Path returns the test's own PATH with the machine's agent CLIs hidden. A
// directory that holds one is replaced by links to its other programs.
func Path(tb testing.TB) string {
	tb.Helper()
	agents := []string{"claude", "codex", "gemini", "opencode"}
	isAgent := func(e os.DirEntry) bool { return slices.Contains(agents, e.Name()) }
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for i, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		if !slices.ContainsFunc(entries, isAgent) {
			continue
		}
		dirs[i] = tb.TempDir()
		for _, e := range slices.DeleteFunc(entries, isAgent) {
			must(tb, os.Symlink(filepath.Join(dir, e.Name()), filepath.Join(dirs[i], e.Name())))
		}
	}
	return strings.Join(dirs, ":")
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
