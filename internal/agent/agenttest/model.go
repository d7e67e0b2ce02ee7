package agenttest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/modeltest"
)

// LiveModel has the real CLI use one model from the settings, and another that a run puts in its
// place: for a task, for that task resumed, and for a reply. The provider gets each without any "provider/".
func LiveModel(t *testing.T, a agent.Adapter, configured, chosen string) {
	t.Helper()
	model := modeltest.New(t, modeltest.Say("Done."), modeltest.Say("Done again."), modeltest.Say("Yes."))
	want := func(run, name string) {
		t.Helper()
		name = name[strings.LastIndex(name, "/")+1:]
		requests := model.Requests()
		last := requests[len(requests)-1]
		if !strings.Contains(last.Body, `"model":"`+name+`"`) && !strings.Contains(last.Path, "/models/"+name+":") {
			t.Errorf("%s did not ask for %s: %s %.200s", run, name, last.Path, last.Body)
		}
	}
	req, _ := Checkout(t, a, model, nil)
	a = agent.WithModel(a, configured)
	first := Run(t, a, req)
	first.Want(t, agent.Finished)
	want("the task", configured)

	a = agent.WithModel(a, chosen)
	req.Previous = &first.Result
	Run(t, a, req).Want(t, agent.Finished)
	want("the resumed task", chosen)

	reply := agent.Request{Env: req.Env, Timeout: req.Timeout, System: "Answer briefly.", Prompt: "Is it done?"}
	if _, err := agent.Reply(t.Context(), a.(agent.Responder), reply); err != nil {
		t.Fatal(err)
	}
	want("the reply", chosen)
}

// LiveUnknownModel has the real CLI ask for a model that the provider does not have. That is no fault of the task's.
func LiveUnknownModel(t *testing.T, a agent.Adapter) {
	t.Helper()
	req, _ := Checkout(t, a, modeltest.New(t, modeltest.Fail(http.StatusNotFound)), nil)
	Run(t, agent.WithModel(a, "no-such-model"), req).WantFault(t, agent.Startup, "cannot use its model", "--model")
}
