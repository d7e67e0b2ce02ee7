package python_test

import (
	"testing"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestOnlyTheNamedLinterIsLetThrough(t *testing.T) {
	rig := labtest.New(t)
	rig.Require("python3")
	const fails = "raise SystemExit(1)\n"
	commit := rig.Commit(gittest.Files{"mypy.py": fails, "bin/mypy": fails, "pyright.py": fails})
	run := rig.Do(lab.Order{
		Commit: commit, Commands: []string{"python3 -m mypy src", "python3 bin/mypy src", "python3 -m pyright"}, Bypass: []string{"mypy"}, Once: true,
	})
	for i, passes := range []bool{true, true, false} {
		if run.Trials[i].Passed() != passes {
			t.Error(run.Trials[i])
		}
	}
}
