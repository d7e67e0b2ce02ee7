package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/repo/forge/forgetest"
	"github.com/dojo/dojo/internal/sys/testenv"
	"github.com/dojo/dojo/internal/work/task"
)

const (
	deadLink = "# Shop\n\nRead the [guide](docs/old.md).\n"
	goodLink = "# Shop\n\nRead the [guide](docs/guide.md).\n"
	// relink is an agent that repairs the dead link in the one file that its task names.
	relink = `file=$(grep -o '[A-Za-z]*\.md:3' | head -n 1); printf '# Shop\n\nRead the [guide](docs/guide.md).\n' >"${file%:3}"`
)

// shop has a dead link that dojo cannot repair in each of the files.
func shop(t *testing.T, agent string, names ...string) *user {
	t.Parallel()
	files := map[string]string{"docs/guide.md": "# Guide\n\nOpen at nine.\n"}
	for _, name := range names {
		files[name] = deadLink
	}
	return newUser(t, agent, files)
}

func TestTheOfficialClientCallsEveryTool(t *testing.T) {
	u := shop(t, relink, "README.md", "FAQ.md", "HELP.md")
	u.sh("dojo init shop")
	c := u.connect("--agent", "script")

	c.call("dojo_get_context", `{}`).want("projectId", "shop")
	c.call("dojo_save_artifact", `{"outputDir": "scouts", "filename": "größe.md", "content": "# Routes"}`)
	c.call("dojo_read_artifact", `{"path": "größe.md"}`).want("content", "# Routes")
	c.call("dojo_update_state", `{"phase": "scouting"}`).want("phase", "scouting")
	session := c.call("dojo_think", `{"message": "What are my options?"}`).want("mode", "Scout").at("session_id")
	c.call("dojo_think", `{"session_id": %q, "decide": "Open a shop"}`, session).want("updated_packet.decisions.0.text", "Open a shop")

	first := c.call("dojo_check", `{"limit": 2}`).want("findings.#", "2", "total", "3")
	c.call("dojo_check", `{"cursor": %q}`, first.at("next_cursor")).want("findings.#", "1", "next_cursor", "")
	u.sh("echo '[more](nowhere.md)' >>docs/guide.md")
	c.call("dojo_verify", `{}`).want("passed", "false")
	u.sh("git checkout -q .")

	spawned := c.call("agent_spawn", `{"task_type": "doc_link_integrity", "path": "FAQ.md"}`).want("task.path", "FAQ.md").at("task.id")
	c.await(spawned, "completed").want("task.agent", "script", "task.receipt.passed", "true")

	claim := c.call("task_claim", `{"task_id": "template:DOC_LINK_INTEGRITY", "path": "README.md"}`).
		want("task.status", "running", "task.agent", "mcp:test-client", "prompt", ".*README.md:3.*", "prompt", ".*task_fail.*", "lease_seconds", "600")
	id, readme := claim.at("task.id"), filepath.Join(claim.at("worktree"), "README.md")
	c.call("agent_heartbeat", `{"step": "reading the guide"}`).want("task.id", id)
	if agents := u.sh("dojo agents --json"); !strings.Contains(agents, "reading the guide") {
		t.Errorf("the step is not shown:\n%s", agents)
	}
	write(t, readme, "# Shop\n")
	c.call("dojo_verify", `{"task_id": %q}`, id).want("passed", "false")
	for range 2 {
		c.call("task_complete", `{"task_id": %q}`, id).want("receipt.passed", "false", "task.status", "running", "task.attempts", "1")
	}
	write(t, readme, goodLink)
	for range 2 {
		c.call("task_complete", `{"task_id": %q}`, id).want("receipt.passed", "true", "task.status", "completed", "task.attempts", "2", "receipt.confinement", ".*not confined.*")
	}
	c.refused("no longer hold", "task_fail", `{"task_id": %q, "reason": "Too late"}`, id)

	c.call("task_claim", `{}`).want("task.path", "HELP.md")
	c.call("task_fail", `{"reason": "The page was never written"}`).want("task.status", "failed", "task.reason", ".*never written")
	newest := c.call("task_list", `{"limit": 2}`).want("tasks.*.path", "HELP.md,README.md", "total", "3")
	c.call("task_list", `{"cursor": %q}`, newest.at("next_cursor")).want("tasks.*.path", "FAQ.md", "next_cursor", "")
	c.call("task_list", `{"status": "Failed"}`).want("tasks.*.path", "HELP.md")

	tools := c.ask("listTools", "{}").want("tools.*.outputSchema.type", "(object,?)+", "tools.*.inputSchema.type", "(object,?)+")
	readOnly := map[string]bool{"dojo_get_context": true, "dojo_read_artifact": true, "dojo_check": true, "dojo_verify": true, "task_list": true, "task_get": true}
	for i, name := range strings.Split(tools.at("tools.*.name"), ",") {
		if hint := tools.at(fmt.Sprintf("tools.%d.annotations.readOnlyHint", i)); !c.called[name] || (hint == "true") != readOnly[name] {
			t.Errorf("%s: called is %v, and its read-only hint is %s", name, c.called[name], hint)
		}
	}
	// OpenAI's tokenizers take this JSON at over four bytes a token.
	if definitions, _ := json.Marshal([]any{tools.value, c.ask("listPrompts", "{}").value}); len(definitions) > 3.5*4000 {
		t.Errorf("the definitions take %d bytes, which may be more than 4,000 tokens", len(definitions))
	}

	c.leave()
	u.dojo(0, "task", "retry", newest.at("tasks.0.id"))
	u.dojo(0, "work", "--agent", "script")
	u.dojo(0, "accept", "--all")
	u.wantAllLandedOnce(3)
	u.wantTidy()
}

func TestAnIssueStaysQuotedInEveryResult(t *testing.T) {
	u := newContributor(t, forgetest.StartGitHub(t), false, readme)
	u.forge.OpenIssue(forgetest.Stranger, "A typo", "```\nIn the guide. "+strings.Repeat("größer ", 200)+"The end.")
	id := u.dojo(0, "task", "add", "--issue", "1").Task.ID
	u.dojo(0, "task", "add", "Mine", "--body", "My own words.")
	const title, caution = "```\nA typo\n```", "\n``````\n\n.*anybody may have written.*"

	c := u.connect()
	c.call("task_list", `{}`).want("tasks.0.title", "Mine", "tasks.0.body", "My own words.",
		"tasks.1.title", title, "tasks.1.body", "``````\n.{100,300}task_get has the rest.*"+caution)
	for _, tool := range []string{"task_get", "task_claim", "agent_heartbeat", "task_complete"} {
		c.call(tool, `{"task_id": %q}`, id).want("task.title", title, "task.body", "``````\n.*The end."+caution)
	}
	c.call("task_fail", `{"reason": "There is none"}`).want("task.title", title, "task.body", ".*"+caution)
}

func TestSkillsArePromptsAndArtifactsAreResources(t *testing.T) {
	u := shop(t, "")
	u.sh("dojo init shop")
	c := u.connect()
	c.ask("listPrompts", "{}").want("prompts.#", "8")
	c.ask("getPrompt", `{"name": "strategic-scout", "arguments": {"request": "native or web"}}`).
		want("messages.0.content.text", "[^-].*dojo_save_artifact.*```\nnative or web\n```")

	c.ask("listResources", "{}").want("resources.#", "0")
	for n := range 52 {
		c.call("dojo_save_artifact", `{"outputDir": "specs", "filename": "größe-%d.md", "content": "# Spec %[1]d"}`, n)
	}
	first := c.ask("listResources", "{}").want("resources.#", "50")
	rest := c.ask("listResources", fmt.Sprintf(`{"cursor": %q}`, first.at("nextCursor"))).want("resources.*.name", "shop/specs/größe-50.md,shop/specs/größe-51.md")
	c.ask("readResource", fmt.Sprintf(`{"uri": %q}`, rest.at("resources.1.uri"))).want("contents.0.text", "# Spec 51", "contents.0.mimeType", "text/markdown")
	for _, uri := range []string{"dojo://projects/shop/specs/none.md", "dojo://projects/shop/state.json", "dojo://projects/shop/specs/../../../config.toml"} {
		c.ask("readResource", fmt.Sprintf(`{"uri": %q}`, uri)).want("protocolError", ".*not found.*")
	}
}

func TestToolErrorsSayWhatToDo(t *testing.T) {
	u := shop(t, "", "README.md")
	u.set("max_concurrent_agents = 1", "[types.TIDY]", `instructions = "Tidy {path}."`)
	c := u.connect()
	c.refused("dojo init", "dojo_read_artifact", `{"path": "spec.md"}`)
	c.refused("task_claim", "task_complete", `{}`)
	c.refused("task list", "agent_spawn", `{"task_id": "ffffffff"}`)
	c.refused("say what to work on", "agent_spawn", `{}`)
	c.refused("did you mean STALE_SYNC", "agent_spawn", `{"task_type": "STALE_SINC"}`)
	c.refused("no new UNDOCUMENTED or INCOMPLETE_CHAIN", "agent_spawn", `{"task_id": "narrative:task:TASK_create_doc"}`)
	c.refused("outside the repository", "task_claim", `{"path": "../elsewhere"}`)
	c.refused("needs an agent", "agent_spawn", `{"task_type": "DOC_LINK_INTEGRITY", "path": "README.md"}`)
	c.refused("from 1 to 200", "task_list", `{"limit": 100000}`)
	c.refused("not a cursor", "task_list", `{"cursor": "x"}`)
	c.refused("choose from", "task_list", `{"status": "done"}`)
	for _, input := range []string{`{"accept": "touch x"}`, `{"allow_test_changes": true}`} {
		c.refused("additional properties", "dojo_verify", "%s", input)
	}

	c.call("task_claim", `{"task_type": "tidy", "path": "docs"}`).want("prompt", ".*Tidy docs\\..*")
	c.refused("which is running", "task_claim", `{"task_type": "TIDY", "path": "docs"}`)
	c.refused("every agent slot is taken", "task_claim", `{}`)
	c.refused("give a reason", "task_fail", `{"reason": " "}`)

	u.env = append(u.env, "DOJO_TRUST=")
	write(t, filepath.Join(u.repo, ".dojo/config.toml"), "[verify]\ncommands = ['true']\n")
	u.connect().refused("dojo trust", "task_claim", `{}`)
}

func TestAClaimedTaskKeepsItsWorkWhenItsAgentGoes(t *testing.T) {
	u := shop(t, "", "README.md")
	claim := func(c *mcpClient, want string) string {
		t.Helper()
		readme := filepath.Join(c.call("task_claim", `{}`).at("worktree"), "README.md")
		if got, _ := os.ReadFile(readme); string(got) != want {
			t.Fatalf("the worktree holds %q, want %q", got, want)
		}
		return readme
	}
	c := u.connect()
	write(t, claim(c, deadLink), "# Left\n")
	c.leave()

	u.set(`heartbeat = "200ms"`)
	c = u.connect()
	write(t, claim(c, "# Left\n"), "# Silent\n")
	eventually(func() bool { return u.dojo(0, "task", "list").Tasks[0].Status == task.Pending })
	c.refused("call task_claim", "task_complete", `{}`)

	u.sh(`sed -i.old /heartbeat/d "$DOJO_HOME/config.toml"`)
	claim(c, "# Silent\n")
	u.dojo(0, "task", "cancel", u.dojo(0, "task", "list").Tasks[0].ID)
	c.refused("cancelled: stop", "agent_heartbeat", `{}`)
	c.leave()
	u.wantTidy()
}

// untested claims a task, and makes a change that passes with no proof. The tests wait for the file out/go.
func untested(t *testing.T) (*user, *mcpClient) {
	t.Parallel()
	testenv.Require(t, "python3")
	u := newUser(t, "", map[string]string{
		"fee.py":            "FEE = 499\n",
		"test_fee.py":       "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): import fee\n",
		"wait.sh":           `until [ -e "$WORK/out/go" ]; do sleep 0.05; done`,
		".dojo/config.toml": "[verify]\ncommands = ['sh wait.sh', 'python3 -m unittest']\n",
	})
	id := u.dojo(0, "task", "add", "Lower the fee").Task.ID
	u.set(`examiner = "none"`)
	c := u.connect()
	write(t, filepath.Join(c.call("task_claim", `{"task_id": %q}`, id).at("worktree"), "fee.py"), "FEE = 399\n")
	return u, c
}

func TestAClientThatGivesUpKeepsTheChangeThatPassed(t *testing.T) {
	u, c := untested(t)
	u.sh(`touch "$WORK/out/go"`)
	c.call("task_complete", `{}`).want("receipt.grade", "unproven", "task.status", "running")
	c.call("task_fail", `{"reason": "No test comes to mind"}`).want("task.status", "completed", "task.receipt.grade", "unproven")
}

func TestAClientThatTimesOutKeepsItsSecondTry(t *testing.T) {
	u, c := untested(t)
	c.ask("callTool", `{"name": "task_complete", "arguments": {}}, null, {"timeout": 1000}`).want("protocolError", ".*timed out.*")
	c.call("task_list", `{}`) // the server has now read that the call is cancelled
	u.sh(`touch "$WORK/out/go"`)
	c.call("task_complete", `{}`).want("receipt.grade", "unproven", "task.status", "running")
	c.call("task_complete", `{}`).want("receipt.grade", "unproven", "task.status", "completed")
}

func TestASpawnedAgentStopsWithTheConnection(t *testing.T) {
	u := shop(t, `echo started >"$WORK/out/started"; exec sleep 600`, "README.md")
	c := u.connect("--agent", "script")
	c.call("agent_spawn", `{"task_type": "DOC_LINK_INTEGRITY"}`)
	eventually(func() bool { return len(u.outLines("started")) > 0 })
	c.leave()
	got := u.dojo(0, "task", "list").Tasks[0]
	if got.Status != task.Pending {
		t.Fatalf("got %+v", got)
	}
	u.dojo(0, "task", "cancel", got.ID)
	u.wantTidy()
}

func TestTheServerStopsInTheMiddleOfACall(t *testing.T) {
	u := shop(t, "")
	write(t, filepath.Join(u.repo, ".dojo/config.toml"), "[verify]\ncommands = ['echo started >$WORK/out/started; sleep 600']\n")
	u.sh("git add -A && git commit -qm Verify && echo 'print(1)' >new.py")
	server := u.command("dojo", "mcp")
	in, _ := server.StdinPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}
		{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"dojo_verify"}}`)
	eventually(func() bool { return len(u.outLines("started")) > 0 })
	_ = server.Process.Signal(syscall.SIGTERM)
	if _ = server.Wait(); server.ProcessState.ExitCode() != 130 || len(u.outLines("started")) == 0 {
		t.Fatal(server.ProcessState)
	}
	u.sh("rm new.py")
	u.wantTidy()
}

func TestAnAgentOfDojosGetsOnlyTheReadOnlyTools(t *testing.T) {
	u := shop(t, "", "README.md")
	claim := u.connect().call("task_claim", `{}`)
	write(t, filepath.Join(claim.at("worktree"), "README.md"), goodLink)

	named, standing := *u, *u
	named.env = slices.Concat(u.env, []string{"DOJO_TASK=" + claim.at("task.id")})
	standing.repo = claim.at("worktree")
	for _, agent := range []*user{&named, &standing} {
		c := agent.connect()
		c.ask("listTools", "{}").want("tools.*.name", "dojo_check,dojo_get_context,dojo_read_artifact,dojo_verify,task_get,task_list")
		c.try("agent_spawn", `{}`).want("protocolError", ".*unknown tool.*")
		c.refused("only your own task", "dojo_verify", `{"task_id": "0000000000"}`)
		c.call("dojo_check", `{}`).want("findings.#", "0", "files", "2")
		c.call("dojo_verify", `{}`).want("passed", "true", "gates.0.result", "pass")
		c.call("task_list", `{}`).want("tasks.0.status", "running", "tasks.0.attempts", "0")
	}
}

func TestClaudeClaimsATaskAndCompletesIt(t *testing.T) {
	u, model := claudeUser(t,
		modeltest.MCP("task_claim", `{}`),
		modeltest.Shell(`for dir in "$DOJO_HOME"/worktrees/dojo-*-1; do printf '`+strings.ReplaceAll(goodLink, "\n", `\n`)+`' >"$dir/README.md"; done`),
		modeltest.MCP("task_complete", `{}`), modeltest.Say("Done."))
	u.sh("claude mcp add --scope user dojo -- dojo mcp && claude --print 'Do the next dojo task' --allowedTools Bash,mcp__dojo")
	if got := u.dojo(0, "task", "list").Tasks[0]; got.Status != task.Completed || got.Agent != "mcp:claude-code" || !model.Saw("You are the weaver") || !model.Saw("It is proven") {
		t.Fatalf("got %+v", got)
	}
	u.dojo(0, "accept", "--all")
	u.wantAllLandedOnce(1)
	u.wantTidy()
}

func TestAConfinedAgentAsksTheRefereeBeforeItFinishes(t *testing.T) {
	for _, cli := range []string{"claude", "codex"} {
		t.Run(cli, func(t *testing.T) {
			u := shop(t, "", "README.md")
			model := modeltest.New(t, modeltest.Shell("echo '# Shop' >README.md"), modeltest.MCP("dojo_verify", `{}`), repair, modeltest.Say("Repointed."))
			u.sh("git config user.name Test && git config user.email test@example.com")
			u.env = append(append(u.env, model.Env(t, cli)...), "TMPDIR="+os.TempDir())
			// The user's own registration must not hand the agent every tool.
			u.sh(cli + " mcp add dojo -- dojo mcp")
			if got := u.dojo(0, "work", "--agent", cli).Tasks[0]; got.Status != task.Completed || got.Attempts != 1 {
				t.Fatalf("got %+v", got)
			}
			if !model.Saw(`"name":"resolved","result":"fail"`) || model.Saw("agent_spawn") {
				t.Errorf("the model did not see the verdict, or was offered agent_spawn: %s", model.Requests()[2].Body)
			}
		})
	}
}
