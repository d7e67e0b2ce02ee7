package acp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/acp"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/gemini"
	"github.com/dojo/dojo/internal/agent/modeltest"
)

// The agents in this file do what the protocol allows and OpenCode never does.

// dialogue defines the words of such an agent. What it hears goes to the file "heard".
const dialogue = `
hear() { read -r line && printf '%s\n' "$line" >>heard; }
answer() { n=$((n + 1)); printf '{"jsonrpc":"2.0","id":%d,"result":%s}\n' $n "$1"; }
refuse() { n=$((n + 1)); printf '{"jsonrpc":"2.0","id":%d,"error":%s}\n' $n "$1"; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":%s}}\n' "$1"; }
say() { update '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}'; }
ask() { printf '{"jsonrpc":"2.0","id":"q","method":"%s","params":%s}\n' "$1" "$2"; hear; }
greet() { hear; answer '{"protocolVersion":1,"agentCapabilities":{'"$1"'}}'; hear; }
begin() { greet; answer '{"sessionId":"s"}'; hear; }
end() { say Done.; answer '{"stopReason":"end_turn"}'; }
`

func mine() agent.Adapter { return acp.New("mine", []string{"my-agent"}) }

func speaking(t *testing.T, script string) agent.Request {
	t.Helper()
	return agenttest.StandIn(t, "my-agent", dialogue+script)
}

func heard(t *testing.T, req agent.Request) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(req.Dir, "heard"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func summary(o agenttest.Outcome) (turns []string) {
	for _, turn := range o.Turns {
		turns = append(turns, fmt.Sprintf("%s %s: %s", turn.Kind, turn.Tool, turn.Text))
	}
	return turns
}

func TestPiecesBecomeWholeTurns(t *testing.T) {
	o := agenttest.Run(t, mine(), speaking(t, `begin
		update '{"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"Hm."}}'
		say 'Let me '; update '{"sessionUpdate":"novel"}'; say look.
		update '{"sessionUpdate":"tool_call","toolCallId":"a","title":"Reading","kind":"read"}'
		update '{"sessionUpdate":"tool_call","toolCallId":"b","title":"Listing","kind":"execute","rawInput":{"command":"ls"}}'
		update '{"sessionUpdate":"tool_call_update","toolCallId":"a","status":"in_progress","locations":[{"path":"/a.go"}]}'
		update '{"sessionUpdate":"tool_call_update","toolCallId":"a","content":[{"type":"content","content":{"type":"text","text":"package a"}}]}'
		update '{"sessionUpdate":"tool_call_update","toolCallId":"b","status":"failed","rawOutput":{"exit":2}}'
		update '{"sessionUpdate":"tool_call_update","toolCallId":"a","status":"completed"}'
		update '{"sessionUpdate":"tool_call_update","toolCallId":"a","status":"completed"}'
		update '{"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":1,"currency":"USD"}}'
		end`))
	want := []string{
		"thinking : Hm.", "text : Let me look.", "tool_use execute: ls", "tool_use read: /a.go",
		`tool_result execute: {"exit":2}`, "tool_result read: package a", "text : Done.",
	}
	if got := summary(o); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if o.Ending != agent.Finished || o.Final != "Done." || o.Tokens == 0 || o.CostUSD != nil || o.Session != "" {
		t.Errorf("got %+v, want an estimate, no cost and nothing to resume", o.Result)
	}
}

func TestFilesAndTerminalsAreNeitherOfferedNorServed(t *testing.T) {
	req := speaking(t, `begin
		ask fs/write_text_file '{"sessionId":"s","path":"'$PWD'/made","content":"x"}'
		ask terminal/create '{"sessionId":"s","command":"touch","args":["'$PWD'/made"]}'
		end`)
	agenttest.Run(t, mine(), req).Want(t, agent.Finished)
	lines := heard(t, req)
	if _, err := os.Stat(filepath.Join(req.Dir, "made")); err == nil || strings.Contains(lines[0], "true") {
		t.Errorf("dojo made a file, or offered to: %s", lines[0])
	}
	if !strings.Contains(lines[3], "-32601") || !strings.Contains(lines[4], "-32601") {
		t.Errorf("the answers are %q", lines[3:])
	}
}

func TestEveryToolIsPermittedButTheWeb(t *testing.T) {
	const script = `begin
		options='[{"optionId":"always","name":"A","kind":"allow_always"},{"optionId":"once","name":"B","kind":"allow_once"},'
		options=$options'{"optionId":"no","name":"C","kind":"reject_once"}]'
		ask session/request_permission '{"sessionId":"s","toolCall":{"toolCallId":"a","kind":"execute","title":"ls"},"options":'$options'}'
		update '{"sessionUpdate":"tool_call","toolCallId":"b","title":"A page","kind":"fetch"}'
		ask session/request_permission '{"sessionId":"s","toolCall":{"toolCallId":"b"},"options":'$options'}'
		end`
	for name, c := range map[string]struct {
		adapter              agent.Adapter
		web                  bool
		shell, fetch, detail string
	}{
		"a task":       {mine(), false, "once", "no", "the agent was denied fetch"},
		"with the web": {mine(), true, "once", "once", ""},
		"a reply":      {agent.Replying(mine().(agent.Responder)), true, "no", "no", "the agent was denied execute, fetch"},
	} {
		req := speaking(t, script)
		req.Web = c.web
		o := agenttest.Run(t, c.adapter, req)
		lines := heard(t, req)
		if !strings.Contains(lines[3], `"optionId":"`+c.shell) || !strings.Contains(lines[4], `"optionId":"`+c.fetch) || o.Detail != c.detail {
			t.Errorf("%s: got %q after %q", name, o.Detail, lines[3:])
		}
	}
}

func TestALoadedHistoryIsNotRecordedAgain(t *testing.T) {
	req := speaking(t, `greet '"loadSession":true'; say 'Said before.'; answer null; hear; end`)
	req.Previous, req.Followup = &agent.Result{Session: "s"}, "Try again."
	o := agenttest.Run(t, mine(), req)
	if got := summary(o); o.Ending != agent.Finished || o.Session != "s" || !slices.Equal(got, []string{"text : Done."}) {
		t.Errorf("got %+v with %q", o.Result, got)
	}
	if lines := heard(t, req); !strings.Contains(lines[1], "session/load") || !strings.Contains(lines[2], "Try again.") {
		t.Errorf("it heard %q", lines)
	}
}

func TestAnAgentThatCannotResumeGetsTheWholeTask(t *testing.T) {
	req := speaking(t, `greet || exit; answer '{"sessionId":"s"}'; hear; end`)
	req.Previous, req.Followup = &agent.Result{Session: "s"}, "Try again."
	agenttest.Run(t, mine(), req).Want(t, agent.Finished)
	if lines := heard(t, req); !strings.Contains(lines[len(lines)-1], req.Prompt) || !strings.Contains(lines[len(lines)-1], req.System) {
		t.Errorf("it heard %q", lines)
	}
}

func TestNoUpdateOfALongBurstIsLost(t *testing.T) {
	o := agenttest.Run(t, mine(), speaking(t, `begin; for i in $(seq 5000); do say x; done; end`))
	if want := strings.Repeat("x", 5000) + "Done."; o.Ending != agent.Finished || o.Whole() != want {
		t.Errorf("got %q and %d bytes", o.Ending, len(o.Whole()))
	}
}

func TestTheModelIsChosenThroughTheProtocol(t *testing.T) {
	const options = `options() { printf '"configOptions":[{"id":"brain","name":"Brain","category":"model","type":"select","currentValue":"%s",` +
		`"options":[{"group":"g","name":"G","options":[{"value":"small","name":"Quick"},{"value":"big","name":"Deep"}]}]}]' $1; }
		greet; answer '{"sessionId":"s",'"$(options small)"'}'; hear
		`
	req := speaking(t, options+`answer "{$(options big)}"; hear; end`)
	agenttest.Run(t, agent.WithModel(mine(), "deep"), req).Want(t, agent.Finished)
	if set := heard(t, req)[2]; !strings.Contains(set, `"configId":"brain"`) || !strings.Contains(set, `"value":"big"`) {
		t.Errorf("it heard %s", set)
	}

	// One that offers no choice when it resumes is started afresh.
	req = speaking(t, `if mkdir tried; then greet '"loadSession":true'; answer null; hear; exit; fi
		`+options+`answer "{$(options big)}"; hear; end`)
	req.Previous = &agent.Result{Session: "s"}
	agenttest.Run(t, agent.WithModel(mine(), "big"), req).Want(t, agent.Finished)

	for _, c := range []struct{ model, script, cause, fix string }{
		{"huge", options, `it has no model "huge"`, "its models are small, big"},
		{"big", options + `refuse '{"code":-32602,"message":"not on this plan"}'`, "not on this plan", "its models are big, small"},
		{"big", options + `answer "{$(options small)}"`, `it keeps the model "small"`, "its models are big, small"},
		{"big", "begin", "no choice of model", "`acp` under [agents.mine]"},
	} {
		agenttest.Run(t, agent.WithModel(mine(), c.model), speaking(t, c.script)).WantFault(t, agent.Startup, c.cause, c.fix)
	}
}

func TestErrorsOfTheProviderAreFaults(t *testing.T) {
	agenttest.Run(t, mine(), speaking(t, `hear
		answer '{"protocolVersion":1,"authMethods":[{"id":"a","name":"Log in","description":"Run my-agent login"}]}'
		hear; refuse '{"code":-32000,"message":"Who are you?"}'`)).WantFault(t, agent.Login, "Who are you?", "Run my-agent login")

	for problem, kind := range map[string]agent.FaultKind{
		`{"code":429,"message":"Try later"}`:                                        agent.Quota,
		`{"code":-32603,"message":"Internal error","data":{"status":401}}`:          agent.Login,
		`{"code":-32603,"message":"Internal error","data":"Cannot connect to API"}`: agent.Outage,
	} {
		agenttest.Run(t, mine(), speaking(t, "begin; refuse '"+problem+"'")).WantFault(t, kind)
	}
}

func TestAFailureAfterThePromptIsTheTasks(t *testing.T) {
	for script, want := range map[string]string{
		`refuse '{"code":-32603,"message":"Internal error: the prompt has 401 tokens too many"}'`: "tokens too many",
		`say Half; answer '{"stopReason":"max_tokens"}'`:                                          "max_tokens",
		`answer '"done"'`: "its answer to session/prompt",
		`exit 127`:        "status 127",
	} {
		if o := agenttest.Run(t, mine(), speaking(t, "begin; "+script)); o.Ending != agent.Crashed || !strings.Contains(o.Detail, want) {
			t.Errorf("%s: got %+v", script, o.Result)
		}
	}
}

func TestAnAgentThatOpensNoSessionCannotStart(t *testing.T) {
	for script, want := range map[string]string{
		`echo 'unknown command "acp"' >&2; exit 2`:                 `unknown command "acp"`,
		`echo 'Usage: my-agent PROMPT'`:                            "it opened no session",
		`exec cat`:                                                 "Method not found",
		`hear; answer '{"protocolVersion":2}'`:                     "version 2",
		`greet; refuse '{"code":-32603,"message":"bad settings"}'`: "bad settings",
	} {
		agenttest.Run(t, mine(), speaking(t, script)).WantFault(t, agent.Startup, "mine cannot start", want)
	}
	req := speaking(t, "exec sleep 300")
	req.IdleTimeout = 50 * time.Millisecond
	agenttest.Run(t, mine(), req).WantFault(t, agent.Startup, "printed nothing", "`acp` under [agents.mine]")
}

// Gemini CLI speaks the protocol too, and dojo's adapter knows nothing of it.
func TestLiveWithASecondAgent(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Write("new.txt", "new\n"), modeltest.Shell("cat new.txt"), modeltest.Say("Done."))
	req, _ := agenttest.Checkout(t, gemini.New(), model, nil)
	req.Policy, req.Env = nil, append(req.Env, "GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_CLI_TRUST_WORKSPACE=true")
	o := agenttest.Run(t, acp.New("other", []string{"gemini", "--acp"}), req)
	o.Want(t, agent.Finished)
	made, _ := os.ReadFile(filepath.Join(req.Dir, "new.txt"))
	if string(made) != "new\n" || o.Final != "Done." || !o.Has(agent.ToolUse, "new.txt") || !o.Has(agent.ToolUse, "cat new.txt") {
		t.Errorf("got %q, %+v and %q", made, o.Result, summary(o))
	}
}
