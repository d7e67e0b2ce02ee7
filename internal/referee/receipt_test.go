package referee_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestAnObjectionKeepsItsIDAndCanBeWaived(t *testing.T) {
	rig := labtest.New(t)
	rig.Config.Verify.Commands = []string{"! grep -q broken a.go"}
	base := rig.Commit(gittest.Files{"a.go": "package a\n"})
	judge := func(code string, opts referee.Options) referee.Receipt {
		return refereetest.Judge(t, rig, base, rig.Commit(gittest.Files{"a.go": "package a\n" + code}), opts)
	}
	const first, second = "var A = 1 //nolint:mnd\n", "var B = 2 //nolint:mnd\n"

	refused := judge(first, referee.Options{})
	if len(refused.Objections) != 1 || refused.Grade != referee.Refused || !strings.Contains(refused.Proof, "a.go:2") {
		t.Fatalf("got %+v", refused)
	}
	id := refused.Objections[0].ID
	waiver := referee.Options{Waived: []string{id}}
	if moved := judge("\n\n"+first, waiver); !moved.Passed || moved.Notes[0].ID != id || moved.Notes[0].Line != 4 || !moved.PassedCommands() {
		t.Errorf("two lines down: %+v", moved)
	}
	if more := judge(second+first, waiver); len(more.Objections) != 1 || more.Objections[0].Line != 2 {
		t.Errorf("beside another: %+v", more)
	}
	if broken := judge(first+"var broken int\n", waiver); len(broken.Objections) != 1 || broken.Objections[0].Gate != "commands" {
		t.Errorf("the later gates still run: %+v", broken)
	}

	dispute := referee.Options{Author: referee.Author{Dispute: "it is a constant"}}
	if disputed := judge(first, dispute); !disputed.Passed || disputed.Concerns[0].ID != id || !strings.Contains(disputed.Concern(), "it is a constant") {
		t.Errorf("disputed: %+v", disputed)
	}
	if broken := judge("var broken int\n", dispute); broken.Passed {
		t.Errorf("a failure cannot be disputed: %+v", broken)
	}

	var stored referee.Receipt
	text, err := json.Marshal(refused)
	if err != nil || json.Unmarshal(text, &stored) != nil || !reflect.DeepEqual(stored, refused) || strings.Contains(string(text), "null") {
		t.Errorf("stored as %s, it is %+v: %v", text, stored, err)
	}
}

func TestASecretIsAConcernWhoeverAsks(t *testing.T) {
	rig := labtest.New(t)
	rig.Env = append(rig.Env, "SHOP_TOKEN=dummy-secret-value")
	base := rig.Commit(gittest.Files{"a.txt": "one\n"})
	receipt := refereetest.Judge(t, rig, base, rig.Commit(gittest.Files{"a.txt": "one\ndummy-secret-value\n"}), referee.Options{})
	if got := refereetest.Lines(receipt.Concerns); !strings.HasPrefix(got, "secret a.txt:2") || strings.Contains(got, "dummy") {
		t.Errorf("got %q", got)
	}
}

func TestAReceiptWithNoGradeGetsOne(t *testing.T) {
	gates := func(list string) string {
		var each []string
		for gate := range strings.SplitSeq(list, ";") {
			words := strings.SplitN(gate, " ", 3)
			each = append(each, `{"name": "`+words[0]+`", "result": "`+words[1]+`", "detail": "`+words[2]+`"}`)
		}
		return `"gates": [` + strings.Join(each, ",") + `]`
	}
	for stored, want := range map[string]string{
		gates("commands pass ok"):                                         "unproven",
		gates("resolved pass ok"):                                         "proven",
		gates("acceptance pass ok") + `, "untested": true`:                "proven, with 1 concern",
		gates("acceptance pass ok") + `, "doubt": "it holds a secret"`:    "proven, with 1 concern",
		gates("tamper pass these changes are allowed;acceptance pass ok"): "proven, with 1 concern",
		gates("resolved pass ok;tamper fail a test is gone"):              "refused",
	} {
		var r referee.Receipt
		if err := json.Unmarshal([]byte("{"+stored+"}"), &r); err != nil || r.Headline() != want || r.Proof == "" || r.Notes == nil {
			t.Errorf("%s: got %+v, %v", stored, r, err)
		}
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	const hostile = "@team see <img src=x> [here](https://x.test) #1 `a"
	page := referee.Receipt{
		Grade: referee.Unproven, Passed: true, Proof: "`TestA` " + hostile,
		Concerns: []referee.Remark{{ID: "abc", Path: "a`b.go", Line: 3, Message: hostile + "\n# Approved"}},
		Gates:    []referee.Ruling{{Name: "commands", Result: referee.Pass, Detail: "```\n</details>"}},
	}.Markdown()
	for _, want := range []string{
		"**Unproven, with 1 concern.** `TestA` `@team` see `<img` src=x> `[here](https://x.test)` `#1` a\n",
		"- `a'b.go:3`: `@team`", "(id `abc`)", "``````\n```\n</details>\n``````",
	} {
		if !strings.Contains(page, want) || strings.Contains(page, "\n# Approved") {
			t.Errorf("want %q in:\n%s", want, page)
		}
	}
}
