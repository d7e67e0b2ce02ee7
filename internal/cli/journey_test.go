package cli_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/work/task"
)

const journeyMirror = `{"summary": "You want a greeter.", "pattern": "You start small.", "assumptions": ["One language is enough"],
			"tensions": ["Freedom against income"], "reframes": ["Could one fund the other?"]}`

const journeyTracks = "# Tracks\n\nTwo parts, then the whole.\n\n```json\n" + `{"tracks": [
	{"id": "hello", "name": "Say hello", "paths": ["lib/hello.sh"], "acceptance": ". lib/hello.sh && test $(hello) = hello"},
	{"id": "name", "name": "Know the name", "paths": ["lib/name.sh"], "acceptance": ". lib/name.sh && test $(name) = world"},
	{"id": "greet", "name": "Greet", "dependencies": ["hello", "name"], "paths": ["greet.sh"], "acceptance": "sh greet.sh | grep -x 'hello world'"}
], "verify": ["for f in lib/*.sh; do sh -n $f || exit; done"]}` + "\n```\n"

func TestFromAThoughtToARetrospective(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t)
	env := model.Env(t, "claude")
	u := newUser(t, "", nil)
	u.sh("git config user.name Test && git config user.email test@example.com")
	u.env = append(append(u.env, env...), "DOJO_TRUST=", "DOJO_AGENT=claude")
	// step plays a script, runs a command, and requires that the model was told each of the texts.
	step := func(command string, script []modeltest.Step, told ...string) {
		t.Helper()
		model.Play(script...)
		before := len(model.Requests())
		u.sh(command)
		for _, text := range told {
			if len(model.Requests()) == before || !model.Requests()[before].Contains(text) {
				t.Errorf("%s: the model was not told %q", command, text)
			}
		}
	}
	say := func(texts ...string) (script []modeltest.Step) {
		for _, text := range texts {
			script = append(script, modeltest.Say(text))
		}
		return script
	}

	step(`dojo think "I want a greeter" --mode mirror --decide "Use plain sh" --because "it is everywhere"`, say(journeyMirror), "I want a greeter")
	step(`dojo init greeter --from "$(dojo session list --json | sed -n 's/.*"id": "\(.*\)".*/\1/p')"`, nil)
	step(`dojo scout "one file or three?"`, say("# Routes\n\nThree files can be built at once."), "Use plain sh")
	step(`dojo spec v1`, say("# Greeter v1\n\nIt prints hello world."), "Three files can be built at once")
	step(`dojo tracks`, say(journeyTracks), "It prints hello world")
	step(`dojo commission --yes`, say("# Hello\n\nWrite hello().", "# Name\n\nWrite name().", "# Greet\n\nJoin them."), "Say hello")
	step(`dojo commission`, nil)

	done := modeltest.Say("Done.")
	step(`dojo work --parallel 1`, []modeltest.Step{
		modeltest.Shell("mkdir lib && echo 'hello() { echo hi; }' >lib/hello.sh"), done,
		modeltest.Shell("echo 'hello() { echo hello; }' >lib/hello.sh"), done,
		modeltest.Shell("echo 'name() { echo world; }' >lib/name.sh"), done,
		modeltest.Write("greet.sh", ". lib/hello.sh\n. lib/name.sh\necho \"$(hello) $(name)\"\n"), done,
	}, "Write hello()", "Use plain sh")
	for _, got := range u.dojo(0, "review").Tasks {
		if got.Type != task.Track || got.Receipt.Untested {
			t.Errorf("got %+v", got)
		}
	}
	if out := u.sh("dojo accept @greeter >/dev/null && sh greet.sh && git add .dojo && git commit -qm Settings"); out != "hello world" {
		t.Errorf("the greeter says %q", out)
	}
	u.wantAllLandedOnce(3)

	step(`dojo retro`, say("# Retrospective\n\nIt went well.\n\n## Lessons\n\n- Run the acceptance command before you stop.\n"),
		"refused by the acceptance gate", "Cost that the agents reported: $0.0")
	if status := u.sh("dojo status"); !strings.Contains(status, "retrospective") {
		t.Errorf("the status is:\n%s", status)
	}
	step(`dojo task add "Explain it" && dojo work && dojo accept --all --unproven`,
		[]modeltest.Step{modeltest.Write("README.md", "# Greeter\n"), done}, "Run the acceptance command before you stop.")
	u.wantTidy()
}
