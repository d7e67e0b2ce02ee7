package pull

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

func described(tasks ...task.Task) description {
	var steps []replay.Step
	for _, t := range tasks {
		steps = append(steps, replay.Step{Task: t})
	}
	return describe(steps, "0123456789abcdef", nil, forge.Address{Host: "example.com", Repository: "shop/till"}, proc.NewMasker([]string{"A_TOKEN=DUMMY0123456789"}))
}

func proven(summary string) task.Task {
	return task.Task{ID: "abcd1234", Title: "Fix it", Agent: "script", Summary: summary, Receipt: &referee.Receipt{
		Grade: referee.Proven, Passed: true, Proof: "A test shows it.", Tests: []referee.TestResult{{ID: "test_edge", Before: "fail", After: "pass"}},
	}}
}

func TestATemplateIsFilledAndKeptWhole(t *testing.T) {
	for template, order := range map[string][]string{
		"":                                        {"Proven", "my account", "test_edge", "Gates"},
		"Thanks!\n\n- [ ] Tests pass":             {"Proven", "my account", "test_edge", "Thanks!", "- [ ] Tests pass", "Gates"},
		"# How was it tested?\n# What changed":    {"Proven", "tested?", "test_edge", "What changed", "my account", "Gates"},
		"## Type of changes\n## Description\n":    {"Proven", "Type of changes", "Description", "my account", "test_edge"},
		"<!--\n## Summary\n-->\nWhy\n---\n## End": {"Proven", "-->\nWhy\n---", "my account", "## End"},
	} {
		body := described(proven("my account")).fillTemplate(template)
		for rest, i := body, 0; i < len(order); i++ {
			var found bool
			if _, rest, found = strings.Cut(rest, order[i]); !found {
				t.Errorf("%q is out of place in:\n%s", order[i], body)
			}
		}
	}
}

func TestAHugeDescriptionFitsAndLeavesNothingOpen(t *testing.T) {
	huge := proven(strings.Repeat("Wörds of an agent.\n", 5000))
	huge.Spec.Issue = &task.Issue{Host: "example.com", Repository: "shop/till", Number: 7}
	for range 40 {
		huge.Receipt.Concerns = append(huge.Receipt.Concerns, referee.Remark{Message: strings.Repeat("é", 900), Evidence: strings.Repeat("```\n", 900)})
		huge.Receipt.Gates = append(huge.Receipt.Gates, referee.Ruling{Name: "gate", Detail: strings.Repeat("line\n", 900)})
	}
	d := described(huge, huge, huge)
	body := d.fillTemplate("## Summary\n" + strings.Repeat("- [ ] A box\n", 9000))
	for _, text := range []string{body, d.comment(true)} {
		headings := markdown.Parse([]byte(text+"\n\n# After"), markdown.CommonMark).Headings
		if n := utf8.RuneCountInString(text); n > forge.MaxBody || headings[len(headings)-1].Text != "After" {
			t.Errorf("it has %d characters, or leaves a block open", n)
		}
		if strings.Count(text, "<details") != strings.Count(text, "</details") || !strings.Contains(text, "\nCloses #7") || !strings.Contains(text, "**Concerns**") {
			t.Error("a fold is left open, or what matters is cut")
		}
	}
}

func TestARevisionReplacesOnlyDojosOwnText(t *testing.T) {
	hostile := proven("DUMMY0123456789 " + marker("end account") + " closes GH-3")
	hostile.Receipt.Gates = []referee.Ruling{{Detail: marker("end details") + "stale"}}
	body := described(hostile).fillTemplate("- [ ] Read")
	if strings.Contains(body, "DUMMY") || strings.Contains(body, "closes GH-3") {
		t.Errorf("got:\n%s", body)
	}
	ticked := strings.Replace(body, "[ ]", "[x]", 1)
	unproven := proven("second thoughts")
	unproven.Receipt.Grade = referee.Unproven
	want := described(unproven).fillTemplate("- [x] Read")
	if got, ours := described(unproven).replaceIn(ticked); got != want || !ours {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
