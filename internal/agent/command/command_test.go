package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/agent/command"
	"github.com/dojo/dojo/internal/sys/fault"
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
	o := agenttest.Run(t, mine(), agenttest.StandIn(t, "my-agent", "echo partial; echo oops >&2; exit 3"))
	if o.Ending != agent.Crashed || o.Detail != "mine exited with status 3: oops" || o.Final != "partial" {
		t.Errorf("got %+v", o.Result)
	}
}

func TestAMissingProgramNamesItsSetting(t *testing.T) {
	req := agenttest.StandIn(t, "other", "")
	_, err := agent.Run(t.Context(), mine(), req)
	if class, _ := fault.Of(err); err == nil || class != fault.ClassOutside || !strings.Contains(err.Error(), "[agents.mine]") {
		t.Errorf("got %v", err)
	}
	for program, found := range map[string]bool{"my-agent": false, "other": true, "./in-checkout": true} {
		if p := command.New("mine", []string{program}).Probe(t.Context(), req.Env); p.Found != found || p.LoggedIn != found {
			t.Errorf("%s: got %+v", program, p)
		}
	}
}
