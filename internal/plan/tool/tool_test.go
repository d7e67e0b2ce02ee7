package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/tool"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

type caller struct {
	t     *testing.T
	store project.Store
}

// newCaller has a project with a request for a spec, the track A, which has landed, and B after it.
func newCaller(t *testing.T) caller {
	t.Helper()
	store := project.Store{Dir: t.TempDir(), Now: time.Now}
	store.Progress = func(context.Context, *project.Project) (map[string]project.Work, error) {
		return map[string]project.Work{"t1": {Status: task.Accepted}}, nil
	}
	store.Prove = func(ctx context.Context, _ *project.Project, track project.Track) error {
		if err := exec.CommandContext(ctx, "sh", "-c", track.Acceptance).Run(); err != nil {
			return fault.Input("track", "the command fails: %w", err)
		}
		return nil
	}
	_, err := store.Create(t.Context(), "demo", "A demo", func(p *project.Project) error {
		return errors.Join(p.Request("release-specification", "small"),
			p.SetTracks([]project.Track{{ID: "A", Name: "A", Acceptance: "false"}, {ID: "B", Name: "B", Dependencies: []string{"A"}}}),
			p.Commission("A", "t1"))
	})
	if err != nil {
		t.Fatal(err)
	}
	return caller{t, store}
}

// call also holds the input and result of a call that succeeds to the tool's schemas.
func (c caller) call(name, input string) (string, error) {
	c.t.Helper()
	t, err := tool.Find(tool.All(c.store), "dojo_"+name)
	if err != nil {
		c.t.Fatal(err)
	}
	result, err := t.Call(c.t.Context(), []byte(input))
	if err != nil {
		return "", err
	}
	for schema, text := range map[*jsonschema.Schema]string{t.Input: input, t.Output: string(result)} {
		var value any
		resolved, err := schema.Resolve(nil)
		if err = errors.Join(err, json.Unmarshal([]byte(text), &value)); err == nil {
			err = resolved.Validate(value)
		}
		if err != nil {
			c.t.Errorf("%s: %s: %v", name, text, err)
		}
	}
	return string(result), nil
}

// want picks from the result with a GJSON path.
func (c caller) want(name, input, path, want string) {
	c.t.Helper()
	result, err := c.call(name, input)
	if got := gjson.Get(result, path).Raw; got != want {
		c.t.Errorf("%s %s: got %s, %v; want %s", name, input, got, err, want)
	}
}

func TestAnAgentCanCarryASkillThrough(t *testing.T) {
	c := newCaller(t)
	c.want("get_context", `{}`, "[active,projectId,description,pendingAction.args,currentTrack,specs]", `[true,"demo","A demo","small",null,[]]`)
	c.want("save_artifact", `{"filename": "v0.1 Spec.md", "content": "# <é>", "outputDir": "specs"}`, "@this", `{"saved":true,"path":"specs/v0.1-spec.md"}`)
	c.want("read_artifact", `{"path": "specs/v0.1-spec.md"}`, "content", `"# <é>"`)
	c.want("update_state", `{"phase": "specifying", "lastSkill": "release-specification", "currentTrack": "C",
		"addSpec": {"version": "0.1", "file": "specs/v0.1-spec.md"}, "addDecision": {"topic": "Small", "file": "f"},
		"addTrack": {"id": "C", "name": "Wiring", "dependencies": ["B"], "paths": ["cmd/**"], "acceptance": "make e2e"},
		"updateTrack": {"id": "B", "status": "completed", "acceptance": "true"}}`, "@this", `{"updated":true,"phase":"specifying"}`)
	c.want("get_context", `{"projectId": "demo"}`, "[pendingAction,artifacts.0.skill,decisions.0.topic,currentTrack,tracks.#.status,tracks.2.paths,tracks.2.acceptance]",
		`[null,"release-specification","Small","C",["completed","completed","pending"],["cmd/**"],"make e2e"]`)
	c.want("update_state", `{"clearCurrentTrack": true, "lastSkill": ""}`, "updated", "true")
	c.want("get_context", `{}`, "[currentTrack,lastSkill]", `[null,"release-specification"]`)
}

func TestWithNoProjectTheContextSaysSo(t *testing.T) {
	caller{t, project.Store{Dir: t.TempDir()}}.want("get_context", `{}`, "[active,@keys]", `[false,["active","message"]]`)
}

func TestARefusedCallChangesNothing(t *testing.T) {
	c := newCaller(t)
	before, _ := c.call("get_context", `{}`)
	for input, want := range map[string]string{
		`{"phase": "banana", "addDecision": {"topic": "Lost"}}`:                                "no phase",
		`{"phase": "scouting", "addTrack": {"id": "B", "name": "B"}}`:                          "already a track",
		`{"addTrack": {"id": "C", "name": "C", "dependencies": ["Z"]}}`:                        "no such track",
		`{"addTrack": {"id": "C", "name": "C", "dependencies": ["C"]}}`:                        "C → C",
		`{"addTrack": {"id": "C", "name": "C", "task": "t1"}}`:                                 `unknown field "task"`,
		`{"updateTrack": {"id": "A", "status": "completed"}}`:                                  "commissioned",
		`{"updateTrack": {"id": "A", "status": "pending"}}`:                                    "commissioned",
		`{"updateTrack": {"id": "A", "acceptance": "true"}}`:                                   "has landed",
		`{"updateTrack": {"id": "A", "paths": ["**"]}}`:                                        "has landed",
		`{"updateTrack": {"id": "A", "allowTestChanges": true}}`:                               "has landed",
		`{"updateTrack": {"id": "B", "status": "done"}}`:                                       "choose from",
		`{"updateTrack": {"id": "B", "promptFile": "/etc/passwd"}}`:                            "no artifact",
		`{"projectId": "../../outside", "phase": "scouting"}`:                                  "no project",
		`{"updateTrack": {"id": "B", "status": "completed"}}`:                                  "no acceptance command",
		`{"updateTrack": {"id": "B", "status": "completed", "acceptance": "false"}}`:           "command fails",
		`{"addTrack": {"id": "C", "name": "C", "status": "completed", "acceptance": "false"}}`: "command fails",

		`{"phase": 3}`: "phase has a number where a string belongs",
		`{} {}`:        "goes on",
		`null`:         "JSON object",
		`{"phase": "`:  "not usable",
	} {
		_, err := c.call("update_state", input)
		if class, _ := fault.Of(err); class != fault.ClassInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal with %q", input, err, want)
		}
	}
	if after, _ := c.call("get_context", `{}`); after != before {
		t.Error(cmp.Diff(before, after))
	}
}

func TestACompletedTrackTakesNoCommandThatFails(t *testing.T) {
	c := newCaller(t)
	c.want("update_state", `{"updateTrack": {"id": "B", "status": "completed", "acceptance": "true"}}`, "updated", "true")
	if _, err := c.call("update_state", `{"updateTrack": {"id": "B", "acceptance": "false"}}`); err == nil {
		t.Error("the track is completed, and its command fails")
	}
}
