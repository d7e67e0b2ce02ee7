package commands

import (
	"testing"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/workspace"
)

func TestAFailingBaseIsComparedTestByTest(t *testing.T) {
	trial := func(output string) lab.Trial {
		return lab.Trial{Outcome: workspace.Outcome{Exit: 1, Output: output}}
	}
	// Each runner's line for an old failure, the same in another run, and a new one.
	for runner, lines := range map[string][3]string{
		"go":       {"--- FAIL: TestOld (0.01s)", "--- FAIL: TestOld (0.20s)", "    --- FAIL: TestOld/sub (0.00s)"},
		"pytest":   {"FAILED t.py::test_old - assert 1", "FAILED t.py::test_old - assert 2", "FAILED t.py::test_old[a b]"},
		"unittest": {"FAIL: test_old (t.T.test_old)", "ERROR: test_old (t.T.test_old)", "FAIL: test_new (t.T.test_new)"},
		"tap":      {"not ok 1 - old one", "not ok 4 - old one", "    not ok 2 - new one"},
		"node":     {"✖ old (1.2ms)", "\x1b[31m✖ old (3ms)\x1b[0m\r", "✖ new (1ms)"},
		"jest":     {"  ● sum › old", "  ● sum › old", "  ● new"},
		"vitest":   {" FAIL  a.test.ts > old", " FAIL  a.test.ts > old", " FAIL  a.test.ts > new"},
		"mocha":    {"    1) old", "    2) old", "      1) new"},
		"cargo":    {"test a::old ... FAILED", "test a::old ... FAILED", "test a::new ... FAILED"},
		"maven":    {"[ERROR] a.T.old -- Time elapsed: 0.1 s <<< FAILURE!", "[ERROR] a.T.old -- Time elapsed: 2 s <<< FAILURE!", "[ERROR] a.T.new -- Time elapsed: 0 s <<< ERROR!"},
		"gradle":   {"T > old() FAILED", "T > old() FAILED", "T > fresh() FAILED"},
	} {
		for head, want := range map[string]referee.Result{
			lines[1]: referee.Pass, lines[1] + "\n" + lines[2]: referee.Fail, "syntax error": referee.Fail,
		} {
			if got := compare(trial(lines[0]), trial(head)); got.Result != want {
				t.Errorf("%s, %q: got %+v, want %s", runner, head, got, want)
			}
		}
	}
	for _, output := range []string{"make: *** Error 1", "FAIL\texample.com/a [build failed]", "FAILED t.py::a\n!!! stopping after 1 failures !!!"} {
		if got := compare(trial(output), trial(output)); got.Result != referee.Skip {
			t.Errorf("%q shows nothing, but got %+v", output, got)
		}
	}
}
