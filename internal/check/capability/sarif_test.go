package capability

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/diagnostic"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// readAs reads a check's output in a checkout that has some files.
func readAs(t *testing.T, format Format, exit int, stdout string, names ...string) (lines []string, err error) {
	t.Helper()
	files := gittest.Files{"README.md": ""}
	for _, name := range names {
		files[name] = ""
	}
	c := Check{Name: "a/b", Format: format, layouts: []diagnostic.Layout{diagnostic.Common()}}
	findings, err := c.read(execution(exit, stdout), site{root: "/check out", files: treeOf(t, files), dir: "."})
	for _, f := range findings {
		lines = append(lines, f.String())
	}
	return lines, err
}

func execution(exit int, stdout string) workspace.Execution {
	return workspace.Execution{Exit: exit, Stdout: []byte(stdout), Mask: func(s string) string { return s }}
}

func treeOf(t *testing.T, files gittest.Files) *tree.Tree {
	t.Helper()
	repo := gittest.New(t)
	trees := tree.NewSource(repo.Repo)
	t.Cleanup(func() { _ = trees.Close() })
	committed, err := trees.Commit(t.Context(), repo.Commit(files))
	if err != nil {
		t.Fatal(err)
	}
	return committed
}

func TestSARIFAsToolsWriteIt(t *testing.T) {
	at := func(location, rest string) string {
		return fmt.Sprintf(`{"message": {"text": "bad"}, "locations": [{"physicalLocation": {"artifactLocation": %s}}]%s}`, location, rest)
	}
	got, err := readAs(t, SARIF, 1, "\ufeff"+`{"runs": [{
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
		at(`{"uri": "x.py"}`, `, "suppressions": [{"kind": "inSource"}]`)+","+
		at(`{"uri": "x.py"}`, `, "kind": "pass"`)+`,
		{"ruleIndex": 0, "message": {"id": "m", "arguments": ["n"]}}, {"message": {"text": "and more"}}]}]}
		2 issues.`, "año.py", "src/b.py", "100%.py", "c.py", "d.py", "indexed.py")
	want := []string{"año.py:3: F1: bad", "src/b.py:0: bad", "100%.py:0: bad", "c.py:0: bad", "d.py:0: bad", "indexed.py:0: bad", ":0: R1: n is unused\nand more"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func resultIn(uri string) string {
	return fmt.Sprintf(`{"level": "error", "message": {"text": "bad"}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": %q}}}]}`, uri)
}

func TestPathsStartFromWhereTheToolRan(t *testing.T) {
	log := `{"runs": [{"invocations": [{"workingDirectory": {"uri": "file:///check%20out/svc"}}], "results": [` +
		resultIn("flag.go") + "," + resultIn("top.go") + `]}]}`
	got, err := readAs(t, SARIF, 0, log, "flag.go", "svc/flag.go", "top.go")
	if diff := cmp.Diff([]string{"svc/flag.go:0: bad", "top.go:0: bad"}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAFindingInALintersSettingsIsForAPerson(t *testing.T) {
	c := Check{Name: "a/b", Format: Lines, layouts: []diagnostic.Layout{diagnostic.Common()}}
	at := site{root: "/checkout", files: treeOf(t, gittest.Files{"a.js": "", "eslint.config.js": ""}), dir: "."}
	found, err := c.read(execution(1, "a.js:1: bad\neslint.config.js:1: bad\n"), at)
	if err != nil || len(found) != 2 || found[0].Tier == check.Question || found[1].Tier != check.Question {
		t.Error(found, err)
	}
}

func TestASignalAboutAFileElsewhereIsNotLost(t *testing.T) {
	got, err := readAs(t, Signal, 0, `{"signal": "degraded", "findings": [{"path": "/etc/app.conf", "message": "bad"}]}`)
	if diff := cmp.Diff([]string{":0: /etc/app.conf: bad"}, got); err != nil || diff != "" {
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
		{SARIF, 0, `{"runs": [{"results": [` + resultIn("README.md") + `], "invocations": [{"toolExecutionNotifications": [{"level": "error"}]}]}]}`},
		{Lines, 1, "Segmentation fault\n"}, {Lines, 137, "README.md:1: the first of many\n"},

		// What cannot be placed is a fault, also beside what can.
		{SARIF, 0, `{"runs": [{"results": [` + resultIn("file:///usr/lib/other.py") + `]}]}`},
		{SARIF, 1, `{"runs": [{"results": [` + resultIn("README.md") + "," + resultIn("../other.py") + `]}]}`},
		{SARIF, 1, `{"runs": [{"results": [` + resultIn("flag.go") + `]}]}`},
		{Lines, 0, "README.md:1: bad\nflag.go:3:1: bad\n"},
	} {
		if _, err := readAs(t, c.format, c.exit, c.stdout); err == nil {
			t.Errorf("%+v passed for a result", c)
		}
	}
}
