package config_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

func load(user, repo string) (config.Config, error) {
	return config.Load(config.File{Name: "user.toml", Content: []byte(user)}, config.File{Name: "repo.toml", Content: []byte(repo)})
}

func mustLoad(t *testing.T, user, repo string) config.Config {
	t.Helper()
	cfg, err := load(user, repo)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestMistakesNameTheFileLineAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"[verify]\n\ncomands = ['x']":        `repo.toml:3: unknown key "verify.comands": did you mean "verify.commands"?`,
		"[verfy]\ncommands = ['x']":          `repo.toml:1: unknown key "verfy": did you mean "verify"?`,
		"retries = 2":                        `did you mean "work.retries"?`,
		"[agents.mine]\ncomand = ['x']":      `did you mean "agents.mine.command"?`,
		"[verify]\ncommands = 'go test'":     `repo.toml:2: verify.commands takes a list of quoted strings`,
		"[work]\ntimeout = 30":               `a length of time`,
		"[work]\ntimeout = 'soon'":           `repo.toml:2: work.timeout takes a length of time`,
		"[work]\nagent = “claude”":           `repo.toml:2: `,
		"[verify]\ncommand = ['x']":          `repo.toml:2: unknown key "verify.command": did you mean "verify.commands"?`,
		"[agents.a]\ncommands = ['x']":       `did you mean "agents.a.command"?`,
		"agent = 'claude'":                   `did you mean "work.agent"?`,
		"[work]\nretries = 30\ntimeout = 30": `repo.toml:3: work.timeout takes a length of time`,
		"\nverify = {timeout = 1.5}":         `repo.toml:2: verify.timeout takes a length of time`,
		"[work]\nretries = '3'":              `repo.toml:2: work.retries takes a whole number, without quotes`,
		"[work]\nweb = true\nweb = true":     `repo.toml:3: this is not valid TOML: key web is already defined`,
		"[work]\rweb = true\r":               `save it with LF or CRLF`,
		"```toml\n[work]\n```":               `repo.toml:1: this is not valid TOML: it has a code fence`,
		"[[work]]":                           `repo.toml:1: work takes a table, under the heading [work]`,
		"[verify]\nsetup = [“a”]":            `repo.toml:2: this is not valid TOML: “ is a curly quote: type a straight "`,
		"[work]\nagent = \"a”\n":             `If the curly quote ” ends a string`,
		"[work]\nretries\u00a0= 1":           `repo.toml:2: this is not valid TOML: it has a no-break`,
		"[work]\nretries = 1\u00a0":          `no-break`,
		"# caf\xe9":                          `repo.toml: it is not UTF-8 text: save it as UTF-8`,
		"[work]\n\nmax_unreviewed = -1":      `repo.toml:3: work.max_unreviewed is -1`,
		"[work]\nretries = -1":               `work.retries is -1`,
		"[work]\nbudget_usd_per_day = nan":   `work.budget_usd_per_day is NaN`,
		"[verify]\ncopy = ['../secret']":     `must be a path inside the repository`,
		"[verify]\ncommands = [' ']":         `empty command`,
		"[check]\nignore = ['[a']":           `not a valid pattern`,
		"[agents.mine]":                      `agents.mine needs a command`,
		strings.Repeat("# padding\n", 2<<17): `larger than the limit`,
	} {
		_, err := load("", text)
		if class, _ := fault.Of(err); err == nil || class != fault.ClassInput || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "struct") {
			t.Errorf("%.40q: got %v, want an input error with %q", text, err, want)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const clean = "[work]\ntimeout = \"90s\"\n[verify]\ncommands = [\"make test\"]\n"
	want := mustLoad(t, "", clean)
	if want.Work.Timeout.Duration != 90*time.Second {
		t.Fatalf("timeout is %v", want.Work.Timeout)
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, saved := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16} {
		if diff := cmp.Diff(want, mustLoad(t, "", saved)); diff != "" {
			t.Errorf("%q: %s", saved, diff)
		}
	}
}

func TestRepositoryCannotLoosenTheUsersLimits(t *testing.T) {
	cfg := mustLoad(t,
		"[work]\nbudget_usd_per_day = 2\nretries = 2\nwritable = ['/cache']",
		"[work]\nbudget_usd_per_day = 50\nretries = 1\nmax_unreviewed = 99\nconfine = false\nweb = true\nwritable = ['/']")
	want := config.Default().Work
	want.BudgetUSDPerDay, want.Retries, want.Writable = 2, 1, []string{"/cache"}
	if diff := cmp.Diff(want, cfg.Work); diff != "" {
		t.Error(diff)
	}
	if len(cfg.Warnings) != 5 {
		t.Errorf("want a warning for each of five overruled keys, got %q", cfg.Warnings)
	}
}

func TestARepositoryOnlySuggestsTheAgentsThatTheUserHasNotChosen(t *testing.T) {
	const repo = "[work]\nexaminer = 'gemini'\nfallback = ['codex', 'claude']"
	for _, c := range []struct {
		user               string
		inForce, suggested config.Cast
	}{
		{
			"agent = 'claude'",
			config.Cast{Agent: "claude", Fallback: []string{"claude"}}, config.Cast{Examiner: "gemini", Fallback: []string{"codex"}},
		},
		{
			"examiner = 'none'\nfallback = ['codex']",
			config.Cast{Examiner: "none", Fallback: []string{"codex"}}, config.Cast{Fallback: []string{"claude"}},
		},
	} {
		cfg := mustLoad(t, "[work]\n"+c.user, repo)
		if diff := cmp.Diff([]config.Cast{c.inForce, c.suggested}, []config.Cast{cfg.Work.Cast, cfg.Suggested}); diff != "" {
			t.Errorf("%s: %s", c.user, diff)
		}
	}
}

func TestARepositorysOwnProgramDoesNotReplaceTheUsersAgentUnasked(t *testing.T) {
	const repo = "[work]\nagent = 'theirs'\n[agents.theirs]\ncommand = ['x']"
	if cfg := mustLoad(t, "[work]\nagent = 'claude'", repo); cfg.Work.Agent != "claude" || cfg.Suggested.Agent != "theirs" {
		t.Errorf("%q is in force, and %q suggested", cfg.Work.Agent, cfg.Suggested.Agent)
	}
	if cfg := mustLoad(t, "", repo); cfg.Work.Agent != "theirs" {
		t.Errorf("with no choice of the user's, %q is in force", cfg.Work.Agent)
	}
}

func TestTheNotifierIsTheUsersAloneAndStaysOnTheirMachine(t *testing.T) {
	cfg := mustLoad(t, "[work]\nnotify = ['my-pager']", "[work]\nnotify = ['theirs']")
	onWorker, overruled := cfg.Under(config.Default().Work)
	for _, got := range [][]string{cfg.Work.Notify, onWorker.Work.Notify} {
		if diff := cmp.Diff([]string{"my-pager"}, got); diff != "" {
			t.Error(diff)
		}
	}
	if len(cfg.Warnings) != 1 || len(overruled) != 0 {
		t.Errorf("got the warnings %q, and %q overruled", cfg.Warnings, overruled)
	}
	if recorded, err := json.Marshal(cfg); err != nil || strings.Contains(string(recorded), "my-pager") {
		t.Errorf("a task or a fleet would get %s (%v)", recorded, err)
	}
}

func TestOnlyTheRepositorysCommandsNeedTrust(t *testing.T) {
	cfg := mustLoad(t, "[agents.own]\ncommand = ['a']\n[verify]\nsetup = ['b']", "[agents.theirs]\ncommand = ['c', 'd e']\n[verify]\ncommands = ['f']")
	if diff := cmp.Diff([]string{`verify.commands: "f"`, `agents.theirs: ["c" "d e"]`}, cfg.Commands); diff != "" {
		t.Error(diff)
	}
	if len(cfg.Agents) != 2 || len(cfg.Verify.Setup) != 1 {
		t.Errorf("the files were not combined: %+v", cfg)
	}
}

func TestARunFromElsewhereSetsOnlyTheLimitsThatTheUserHasNot(t *testing.T) {
	cfg, err := config.Load(config.File{Content: []byte("[work]\nbudget_usd_per_day = 7\nmax_unreviewed = 50\nagent = 'codex'\n")}, config.File{})
	if err != nil {
		t.Fatal(err)
	}
	run := config.Default().Work
	run.BudgetUSDPerDay, run.MaxConcurrentAgents, run.Confine, run.Web, run.Writable, run.Agent = 100, 30, false, true, []string{"/"}, "claude"
	want := config.Default().Work
	want.BudgetUSDPerDay, want.MaxConcurrentAgents, want.Agent = 7, 30, "codex"
	got, overruled := cfg.Under(run)
	if diff := cmp.Diff(want, got.Work); diff != "" || overruled[0] != "budget_usd_per_day" {
		t.Error(diff, overruled)
	}
}
