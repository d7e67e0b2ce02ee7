package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/command"
)

func mine() agent.Adapter { return command.New("mine", []string{"my-agent", "--yes"}) }

func TestRunsInTheCheckoutWithTheWholePromptEveryTime(t *testing.T) {
	req := agenttest.StandIn(t, "my-agent", `cat >prompt; echo "working $1" >&2; echo done`)
	req.Previous, req.Followup = &agent.Result{}, "Try again."
	o := agenttest.Run(t, mine(), req)
	o.Want(t, agent.Finished)
	if prompt, _ := os.ReadFile(filepath.Join(req.Dir, "prompt")); string(prompt) != req.System+"\n\n"+req.Prompt+"\n" {
		t.Errorf("the prompt is %q", prompt)
	}
	if o.Final != "done" || o.CostUSD != nil || !o.Has(agent.Text, "working --yes") || !o.Has(agent.Text, "done") {
		t.Errorf("got %+v", o)
	}
}

func TestTheLastLineSurvivesAnyAmountOfOutput(t *testing.T) {
	o := agenttest.Run(t, mine(), agenttest.StandIn(t, "my-agent", `seq 200000; printf 'BLOCKED: which one?'; echo later >&2`))
	if !strings.HasSuffix(o.Final, "\n200000\nBLOCKED: which one?") || len(o.Final) > agent.MaxText {
		t.Errorf("the final message has %d bytes and ends %q", len(o.Final), agent.Tail(o.Final, 40))
	}
}

func TestSilenceIsSuccessAndABadExitIsACrash(t *testing.T) {
	agenttest.Run(t, mine(), agenttest.StandIn(t, "my-agent", "")).Want(t, agent.Finished)
	o := agenttest.Run(t, mine(), agenttest.StandIn(t, "my-agent", "echo partial | tee half; echo oops >&2; exit 3"))
	if o.Ending != agent.Crashed || o.Detail != "mine exited with status 3: oops" || o.Final != "partial" {
		t.Errorf("got %+v", o.Result)
	}
}

func TestAMissingProgramNamesItsSetting(t *testing.T) {
	req := agenttest.StandIn(t, "other", "")
	agenttest.Run(t, mine(), req).WantFault(t, agent.Startup, "my-agent is not found", "`command` under [agents.mine]")
	for program, found := range map[string]bool{"my-agent": false, "other": true, "./in-checkout": true} {
		if p := command.New("mine", []string{program}).Probe(t.Context(), req.Env); p.Found != found || p.LoggedIn != found {
			t.Errorf("%s: got %+v", program, p)
		}
	}
}

func TestTheModelIsAVariable(t *testing.T) {
	req := agenttest.StandIn(t, "my-agent", `echo "model: $DOJO_MODEL."`)
	req.Env = append(req.Env, "DOJO_MODEL=inherited")
	configured := agent.WithModel(agent.WithAccess(mine(), nil, nil), "small")
	for want, a := range map[string]agent.Adapter{
		"model: .": agent.WithModel(mine(), ""), "model: small.": agent.WithModel(configured, ""), "model: big.": agent.WithModel(configured, "big"),
	} {
		reply, err := agent.Reply(t.Context(), a.(agent.Responder), req)
		if o := agenttest.Run(t, a, req); o.Final != want || err != nil || reply.Final != want+"\n" {
			t.Errorf("got %q, and the reply %q (%v), want %q", o.Final, reply.Final, err, want)
		}
	}
}

func TestAProgramThatTheSystemCannotRunSaysWhy(t *testing.T) {
	for _, c := range []struct {
		content    string
		mode       os.FileMode
		cause, fix string
	}{
		{"#!/bin/sh\n", 0o600, "is not executable", "chmod +x"},
		{"#!/no/such/python -u\n", 0o700, `"/no/such/python", is not found`, "first line"},
		{"#!/bin/sh\r\n", 0o700, `"/bin/sh\r", is not found`, "first line"},
		{"echo hello\n", 0o700, "names no interpreter", "#!/bin/sh"},
		{"\x7fELF\x00", 0o700, "exec format error", "[agents.mine]"},
	} {
		req := agenttest.StandIn(t, "other", "")
		if err := os.WriteFile(filepath.Join(req.Dir, "my-agent"), []byte(c.content), c.mode); err != nil {
			t.Fatal(err)
		}
		req.Env = append(req.Env, "PATH="+req.Dir)
		for _, name := range []string{"my-agent", "./my-agent", req.Dir + "/my-agent"} {
			agenttest.Run(t, command.New("mine", []string{name}), req).WantFault(t, agent.Startup, c.cause, c.fix)
		}
	}
}

func TestAProgramThatDiesBeforeAnyWorkCannotStart(t *testing.T) {
	for script, want := range map[string]string{
		"no-such-program": "status 127",
		"/dev/null":       "status 126",
		`printf 'Traceback:\n  import it\nNo module named it\n' >&2; exit 1`: "No module named it",
		"echo 'Set MY_KEY first'; exit 2":                                    "Set MY_KEY first",
		`printf '\033[91mError:\033[0m no key' >&2; exit 1`:                  "Error: no key",
		"touch scratch; rm scratch; exit 1":                                  "status 1",
	} {
		agenttest.Run(t, mine(), agenttest.StandIn(t, "my-agent", script)).WantFault(t, agent.Startup, want, "`env`")
	}
}

func TestAProgramThatWorkedOrGaveUpIsNoFault(t *testing.T) {
	for _, script := range []string{
		"echo x >new; no-such-program", "echo b >old; exit 1", "rm old; exit 1", "chmod +x old; exit 1",
		"echo 'BLOCKED: which one?'; exit 1", "kill -9 $$",
	} {
		req := agenttest.StandIn(t, "my-agent", script)
		if err := os.WriteFile(filepath.Join(req.Dir, "old"), []byte("a\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if o := agenttest.Run(t, mine(), req); o.Ending != agent.Crashed {
			t.Errorf("%s: got %+v", script, o.Result)
		}
	}
}
