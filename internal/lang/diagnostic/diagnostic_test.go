package diagnostic_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/lang/diagnostic"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// The layouts of particular linters are tested on their recorded output, in check/capability.
func TestCommon(t *testing.T) {
	long := strings.Repeat("x", 100<<10)
	output := strings.Join([]string{
		"# example.com/shop",
		"./fee.go:5:2: unreachable code",
		"my app/a.py:10:80: E501 line too long (88 > 79 characters)",
		"a.sh:3:6: warning: Quote this to prevent word splitting. [SC2046]\r",
		"a.c:7:1: note: declared here",
		"Makefile:4: missing separator",
		"b.js:1: " + long,
		"c.cs(2,9): error CS1002: ; expected",
		"docs/a.md:12 MD012 Multiple blank lines",

		"12:30:45: starting",
		"2026-01-02T12:30:45 done",
		"make: *** [Makefile:3: lint] Error 1",
		"see https://example.com:8080 for more",
		"    at run (/usr/lib/tool.js:10:5) in all",
		"Finished at 12:30 today",
		"  3 |     rows = {1:2: x}",
	}, "\n")
	got, err := diagnostic.Read(strings.Lines(output), diagnostic.Common())
	want := []diagnostic.Problem{
		{Path: "./fee.go", Line: 5, Message: "unreachable code"},
		{Path: "my app/a.py", Line: 10, Code: "E501", Message: "line too long (88 > 79 characters)"},
		{Path: "a.sh", Line: 3, Code: "SC2046", Message: "warning: Quote this to prevent word splitting."},
		{Path: "Makefile", Line: 4, Message: "missing separator"},
		{Path: "b.js", Line: 1, Message: long},
		{Path: "c.cs", Line: 2, Message: "error CS1002: ; expected"},
		{Path: "docs/a.md", Line: 12, Code: "MD012", Message: "Multiple blank lines"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestTheToolsTotalHasToAgree(t *testing.T) {
	layout := diagnostic.Layout{Problems: []string{"%f:%l: %m"}, Total: lazy.New(`^(\d+) errors, (\d+) warnings`)}
	if got, err := diagnostic.Read(strings.Lines("a.py:1: bad\nb.py:2: odd\n1 errors, 1 warnings\n"), layout); err != nil || len(got) != 2 {
		t.Error(got, err)
	}
	if _, err := diagnostic.Read(strings.Lines("a.py:1: bad\nb.py line 2: odd\n1 errors, 1 warnings\n"), layout); err == nil {
		t.Error("one of two problems passed for all")
	}
}
