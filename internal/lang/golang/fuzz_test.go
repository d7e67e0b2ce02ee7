package golang

import (
	"iter"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/report/reporttest"
	"github.com/dojo/dojo/internal/lang/toolchain"
)

func FuzzBinary(f *testing.F) {
	f.Add("/repo/a\n-test.v=true\n=== RUN   TestA\n=== RUN   TestA/b\n    a_test.go:3: no\n--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.00s)\nFAIL\nthe binary ended with 1")
	f.Add("/repo\n-test.failfast=true\n=== RUN   TestA\n=== PAUSE TestA\n=== CONT  TestA\n--- PASS: TestA (0.00s)\nPASS\nthe binary ended with 0")
	f.Fuzz(func(t *testing.T, output string) {
		read := func(lines iter.Seq[string]) []report.Report {
			return []report.Report{readBinary(&toolchain.Probe{Root: "/repo"}, lines)}
		}
		if reporttest.Check(t, output, read) && !strings.Contains(marks.Replace(output), "the binary ended with 0") {
			t.Error("a binary passed without exiting with 0")
		}
	})
}
