package packet_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think/packet"
)

func sample(t *testing.T) (string, packet.Packet) {
	t.Helper()
	text, err := os.ReadFile("testdata/full.json")
	if err != nil {
		t.Fatal(err)
	}
	p, err := packet.Read(strings.NewReader(string(text)))
	if err != nil {
		t.Fatal(err)
	}
	return string(text), p
}

func TestPacketsAsEditorsSaveThem(t *testing.T) {
	text, want := sample(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	compact, _ := json.Marshal(want)
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), utf16, string(compact), strings.Replace(text, "2850", "2.85e3", 1)} {
		if got, err := packet.Read(strings.NewReader(saved)); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%.30q: %v %s", saved, err, cmp.Diff(want, got))
		}
	}
}

func TestABadPacketIsRefusedByFieldName(t *testing.T) {
	text, _ := sample(t)
	for _, c := range []struct{ old, new, want string }{
		{`"1.0"`, `"2.0"`, `version is "2.0"`},
		{`"1.0"`, `1.0`, `version is 1.0, and must be a string`},
		{`"Scout"`, `"scout"`, `session.mode is "scout", and must be one of Mirror, Scout`},
		{`"stake": "Our savings",`, ``, `stake is missing`},
		{`"Our savings"`, `5`, `stake is 5, and must be a string or null`},
		{`"agent",`, `"robot",`, `perspectives[1].source is "robot"`},
		{`false`, `"no"`, `assumptions[1].challenged is "no", and must be true or false`},
		{`"They cost nothing"`, `null`, `decisions[0].rationale is null`},
		{`"artifacts": [`, `"artifacts": null, "more": [`, `artifacts is null, and must be a list`},
		{`2850`, `"2850"`, `trace_summary.tokens_total is "2850", and must be a number`},
		{`"why"`, `"colour": 1, "why"`, `next_move.colour is no field`},
		{`"pdf"`, `"pdf",`, `line 76 is not JSON: it has a comma with no value after it`},
		{"é", "\xe9", `not UTF-8`},
		{text, `[]`, `must be an object`},
		{text, " ", `it is empty`},
		{text, strings.Repeat(" ", packet.MaxSize+1), `larger than the limit`},
	} {
		_, err := packet.Read(strings.NewReader(strings.Replace(text, c.old, c.new, 1)))
		if class, _ := fault.Of(err); class != fault.ClassInput || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func markdown(t *testing.T, p packet.Packet) string {
	t.Helper()
	var text strings.Builder
	if err := p.Markdown(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestMarkdownHasItsSectionsAndLeavesOutEmptyOnes(t *testing.T) {
	_, p := sample(t)
	want, err := os.ReadFile("testdata/full.md")
	if diff := cmp.Diff(string(want), markdown(t, p)); err != nil || diff != "" {
		t.Error(err, diff)
	}
	headings := regexp.MustCompile(`(?m)^## .*`).FindAllString(markdown(t, packet.Packet{}), -1)
	if diff := cmp.Diff([]string{"## Situation", "## Session Summary"}, headings); diff != "" {
		t.Error(diff)
	}
}

func TestUserTextCannotChangeTheMarkdownsStructure(t *testing.T) {
	_, p := sample(t)
	structure := func(text string) (kinds []string) {
		q := p.Clone()
		q.Session.Title, q.Session.UpdatedAt, q.Session.AgentPath[0], q.Situation, q.Stake = text, text, text, text, &text
		q.Perspectives[0].Text, q.Assumptions[0].Text = text, text
		q.Decisions[0], q.NextMove = packet.Decision{Text: text, Rationale: text, Timestamp: text}, packet.NextMove{Action: text, Why: text}
		q.Artifacts[0] = packet.Artifact{Type: "code", Name: text, Content: &text, URL: &text}
		_ = ast.Walk(parser.New().Parse([]byte(markdown(t, q))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering && n.Kind() != ast.KindText {
				kinds = append(kinds, n.Kind().String())
			}
			return ast.WalkContinue, nil
		})
		return kinds
	}
	want := structure("plain")
	pieces := rapid.SampledFrom([]string{
		"\n", "\n\n", "\r", " ", "    ", "\t", "\x00", "# ", "## Decisions", "---", "===", "```", "~~~", "`", "- ", "+ ", "1. ", "2) ", "> ",
		"*", "**", "_", "<script>", "<!--", "[a](b)", "[a]: b", "![", "\\", "|", "&amp;", "word", "é", "__", "#", "1", ".",
	})
	texts := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "") })
	for seed := range 300 {
		text := texts.Example(seed) + "x" + texts.Example(seed+1000)
		if diff := cmp.Diff(want, structure(text)); diff != "" {
			t.Fatalf("%q: %s", text, diff)
		}
	}
}
