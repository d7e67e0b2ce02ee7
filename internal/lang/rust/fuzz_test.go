package rust

import (
	"iter"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/report/reporttest"
)

func FuzzCargo(f *testing.F) {
	const target = "     Running unittests src/lib.rs (target/debug/deps/a-0123456789abcdef)\n"
	f.Add(target + "running 2 tests\ntest a ... ok\ntest b ... FAILED\nfailures:\n---- b stdout ----\nno\ntest result: FAILED. 1 passed; 1 failed;\ncargo ended with 101")
	f.Add("   Doc-tests a\nrunning 1 test\ntest src/lib.rs - f (line 3) ... noise\ntest result: ok. 1 passed; 0 failed;\ncargo ended with 0")
	f.Fuzz(func(t *testing.T, output string) {
		read := func(lines iter.Seq[string]) []report.Report { return []report.Report{readCargo(lines)} }
		if reporttest.Check(t, output, read) && !strings.Contains(output, "cargo ended with 0") {
			t.Error("cargo passed without exiting with 0")
		}
	})
}

func TestAHiddenResultIsNotCountedTwice(t *testing.T) {
	output := "running 2 tests\ntest a ... noise\ntest result: FAILED. 1 passed; 1 failed;\ncargo ended with 101"
	if r := readCargo(strings.SplitSeq(output, "\n")); r.Unfinished == "" {
		t.Errorf("one test accounts for two results: %+v", r)
	}
}
