package capability

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/repo/workspace"
)

func readAs(format Format, exit int, stdout string) (lines []string, err error) {
	findings, err := Check{Name: "a/b", Format: format}.read(workspace.Execution{Exit: exit, Stdout: []byte(stdout), Mask: func(s string) string { return s }}, "/check out")
	for _, f := range findings {
		lines = append(lines, f.String())
	}
	return lines, err
}

func TestSARIFAsToolsWriteIt(t *testing.T) {
	at := func(location, rest string) string {
		return fmt.Sprintf(`{"message": {"text": "bad"}, "locations": [{"physicalLocation": {"artifactLocation": %s}}]%s}`, location, rest)
	}
	got, err := readAs(SARIF, 1, "\ufeff"+`{"runs": [{
		"tool": {"driver": {"rules": [{"id": "R1", "messageStrings": {"m": {"text": "{0} is unused"}}}]}},
		"originalUriBaseIds": {"ROOT": {"uri": "file:///check%20out/"}, "SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "LOOP": {"uriBaseId": "LOOP"}},
		"artifacts": [{"location": {"uri": "indexed.py"}}],
		"results": [`+
		at(`{"uri": "file:///check%20out/a%C3%B1o.py"}, "region": {"startLine": 3}`, `, "ruleId": "F1"`)+","+
		at(`{"uri": "b.py", "uriBaseId": "SRC"}`, "")+","+
		at(`{"uri": "./100%.py", "uriBaseId": "%SRCROOT%"}`, `, "suppressions": [{"status": "rejected"}]`)+","+
		at(`{"uri": "/check out/c.py"}`, `, "suppressions": []`)+","+
		at(`{"uri": "d.py", "uriBaseId": "LOOP"}`, "")+","+
		at(`{"index": 0}`, "")+","+
		at(`{"uri": "file:///usr/lib/other.py"}`, "")+","+
		at(`{"uri": "x.py"}`, `, "suppressions": [{"kind": "inSource"}]`)+","+
		at(`{"uri": "x.py"}`, `, "kind": "pass"`)+`,
		{"ruleIndex": 0, "message": {"id": "m", "arguments": ["n"]}}, {"message": {"text": "and more"}}]}]}
		2 issues.`)
	want := []string{"año.py:3: F1: bad", "src/b.py:0: bad", "100%.py:0: bad", "c.py:0: bad", "d.py:0: bad", "indexed.py:0: bad", ":0: R1: n is unused\nand more"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestSilenceIsNotHealth(t *testing.T) {
	for _, c := range []struct {
		format Format
		exit   int
		stdout string
	}{
		{SARIF, 0, ""}, {SARIF, 0, "{}"}, {SARIF, 2, `{"runs": [{"results": []}]}`},
		{SARIF, 0, `{"runs": [{"invocations": [{"executionSuccessful": false}]}]}`},
		{Signal, 0, `{"signal": "fine"}`}, {Signal, 1, `{"signal": "healthy"}`}, {Exit, 127, ""},
	} {
		if _, err := readAs(c.format, c.exit, c.stdout); err == nil {
			t.Errorf("%+v passed for a result", c)
		}
	}
}
