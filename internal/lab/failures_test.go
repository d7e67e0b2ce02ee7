package lab_test

import (
	"testing"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/workspace"
)

func TestPassesAreCountedFromEachRunnersSummary(t *testing.T) {
	for output, want := range map[string]int{
		"1 failed, 2 passed, 1 skipped in 0.03s":                                       2,
		"===== 1 failed in 0.03s =====":                                                0,
		"Ran 5 tests in 0.001s\n\nFAILED (failures=1, skipped=1)":                      3,
		"# tests 4\n# pass 3\n# fail 1":                                                3,
		"Tests:       1 failed, 6 passed, 7 total":                                     6,
		" Test Files  1 passed (1)\n      Tests  4 passed (4)":                         4,
		"  8 passing (9ms)":                                                            8,
		"test result: ok. 2 passed; 0 failed\ntest result: FAILED. 1 passed; 1 failed": 3,
	} {
		if got, known := (lab.Trial{Outcome: workspace.Outcome{Output: output}}).Passes(); got != want || !known {
			t.Errorf("%q: got %d, %t, want %d", output, got, known, want)
		}
	}
	if _, known := (lab.Trial{Outcome: workspace.Outcome{Output: "ok  \texample.com/a\t0.1s"}}).Passes(); known {
		t.Error("go test gives no total")
	}
}
