package cli_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/work/task"
)

// claudeUser has one dead link that dojo cannot repair, and the real Claude Code on a scripted model.
func claudeUser(t *testing.T, script ...modeltest.Step) (*user, *modeltest.Server) {
	t.Parallel()
	model := modeltest.New(t, script...)
	env := model.Env(t, "claude")
	u := newUser(t, "", map[string]string{
		"README.md": "# Shop\n\nRead the [guide](docs/old.md).\n", "docs/guide.md": "# Guide\n\nOpen at nine.\n",
		"CLAUDE.md": "Always write British English.\n",
	})
	u.sh("git config user.name Test && git config user.email test@example.com")
	u.env = append(u.env, env...)
	return u, model
}

var repair = modeltest.Shell("printf '# Shop\\n\\nRead the [guide](docs/guide.md).\\n' >README.md")

func TestClaudeIsRefusedThenRepairsTheLink(t *testing.T) {
	u, model := claudeUser(t,
		modeltest.Think("The link is in the way."), modeltest.Shell("cd docs"), modeltest.Shell("echo '# Shop' >../README.md"), modeltest.Say("Fixed."),
		repair, modeltest.Say("Repointed."))

	if got := u.dojo(0, "work").Tasks[0]; got.Status != task.Pending || len(model.Requests()) > 0 || !strings.Contains(got.Reason, "--agent claude") {
		t.Fatalf("dojo has to ask before it spends on an agent that it only found: %+v", got)
	}
	got := u.dojo(0, "work", "--agent", "claude").Tasks[0]
	if got.Status != task.Completed || got.Attempts != 2 || got.CostUSD == nil || *got.CostUSD <= 0 {
		t.Fatalf("got %+v", got)
	}
	last := model.Requests()[len(model.Requests())-1]
	for _, text := range []string{"You are the weaver", "British English", "The resolved gate failed", "Fixed."} {
		if !last.Contains(text) {
			t.Errorf("the resumed conversation lacks %q", text)
		}
	}
	if log := u.sh("dojo task log " + got.ID); !strings.Contains(log, "~ The link is in the way.") || !strings.Contains(log, "> Bash: cd docs") {
		t.Errorf("the log is:\n%s", log)
	}
	u.dojo(0, "accept", "--all")
	u.wantAllLandedOnce(1)
	u.wantTidy()
}

func TestALoginFaultSpendsNoRetry(t *testing.T) {
	u, model := claudeUser(t, modeltest.Fail(http.StatusUnauthorized))
	out := u.dojo(3, "work", "--agent", "claude")
	if got := out.Tasks[0]; got.Status != task.Pending || got.Attempts != 0 || !strings.Contains(out.stderr, "ANTHROPIC_API_KEY") {
		t.Fatalf("got %+v\n%s", got, out.stderr)
	}
	model.Play(repair, modeltest.Say("Repointed."))
	if got := u.dojo(0, "work", "--agent", "claude").Tasks[0]; got.Status != task.Completed || got.Attempts != 1 {
		t.Fatalf("after logging in: %+v", got)
	}
}

func TestASpentQuotaPausesTheProvider(t *testing.T) {
	u, model := claudeUser(t, modeltest.Quota(time.Now().Add(time.Hour)))
	u.env = append(u.env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy")
	u.dojo(3, "work", "--agent", "claude")
	asked := len(model.Requests())
	model.Play(repair, modeltest.Say("Repointed."))
	u.dojo(3, "work", "--agent", "claude")
	if held := u.dojo(0, "work", "--agent", "claude", "--until", "10m").Held; len(held) != 1 || held[0].Until.IsZero() || len(model.Requests()) != asked {
		t.Fatalf("a paused provider was asked again, or the pause was not shown: %+v", held)
	}
	u.dojo(0, "agents", "--resume", "claude")
	if got := u.dojo(0, "work", "--agent", "claude").Tasks[0]; got.Status != task.Completed {
		t.Fatalf("after resuming: %+v", got)
	}
}

func TestSpendAddsUpAcrossRuns(t *testing.T) {
	var dither []modeltest.Step
	for range 20 {
		dither = append(dither, modeltest.Shell("echo more >>notes.md"))
	}
	u, _ := claudeUser(t, dither...)
	u.set("budget_usd_per_task = 0.02")
	first := u.dojo(0, "work", "--agent", "claude", "--budget", "0.008").Tasks[0]
	if first.Status != task.Pending || first.Attempts != 0 || *first.CostUSD < 0.008 || *first.CostUSD >= 0.02 {
		t.Fatalf("at the run's budget: %+v", first)
	}
	second := u.dojo(1, "work", "--agent", "claude").Tasks[0]
	// The CLI looks at its budget after each call, so it may pass it by one.
	if second.Status != task.Failed || *second.CostUSD < 0.02 || *second.CostUSD >= 0.02+*first.CostUSD {
		t.Fatalf("at the task's budget, having spent %v: %+v", *second.CostUSD, second)
	}
}

func TestClaudeTakesABugReportToAProvenCommit(t *testing.T) {
	t.Parallel()
	const test = `func TestEdge(t *testing.T) { if !Free(5000) { t.Fatal("charged") } }`
	model := modeltest.New(t,
		modeltest.Shell("sed -i.old 's/>/>=/' fee.go && rm fee.go.old"), modeltest.Say("Fixed."),
		modeltest.Shell("echo '"+test+"' >>fee_test.go"), modeltest.Say("Ship orders of 50.00 free\n\nThe bound left out 5000 itself."))
	env := model.Env(t, "claude")
	u := newUser(t, "", map[string]string{
		"go.mod": "module shop\n", "fee.go": "package shop\n\nfunc Free(cents int) bool { return cents > 5000 }\n",
		"fee_test.go":       "package shop\n\nimport \"testing\"\n\nfunc TestSmall(t *testing.T) { if Free(1) { t.Fatal() } }\n",
		".dojo/config.toml": "[verify]\ncommands = ['go test ./...']\n",
	})
	u.sh("git config user.name Test && git config user.email test@example.com")
	u.env = append(append(u.env, env...), "DOJO_TRUST=1")

	u.dojo(0, "task", "add", "Orders of exactly 50.00 are charged for delivery", "--body", "A customer paid 4.99.")
	got := u.dojo(0, "work", "--agent", "claude", "--examiner", "none").Tasks[0]
	if got.Attempts != 2 || !got.Receipt.Clear() || len(got.Receipt.Tests) != 1 || got.Receipt.Tests[0].ID != "TestEdge" {
		t.Fatalf("got %+v\n%+v", got, got.Receipt)
	}
	last := model.Requests()[len(model.Requests())-1]
	for _, text := range []string{"A customer paid 4.99.", "Add a test that fails on the code as it is now", "The last attempt is unproven"} {
		if !last.Contains(text) {
			t.Errorf("the conversation lacks %q", text)
		}
	}
	u.dojo(0, "accept", "--all")
	if message := u.sh("git log -1 --format=%B"); !strings.HasPrefix(message, "Ship orders of 50.00 free\n\nThe bound left out 5000 itself.") {
		t.Errorf("the commit says:\n%s", message)
	}
}
