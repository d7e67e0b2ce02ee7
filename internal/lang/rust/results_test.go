package rust

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/report"
)

// The files hold what cargo 1.95 printed for a target that overflows its stack, and for one that uses trybuild.
func TestTrybuildAndAStackOverflow(t *testing.T) {
	for _, name := range []string{"testdata/serial.txt", "testdata/parallel.txt"} {
		output, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		r := readCargo(strings.SplitSeq(string(output), "\n"))
		ui, overflow := map[string]report.Status{}, report.Test{}
		for _, test := range r.Tests {
			if test.Unit == "ui tests/ui.rs" {
				ui[test.Name] = test.Status
			} else if test.Status != report.Pass {
				overflow = test
			}
		}
		if !maps.Equal(ui, map[string]report.Status{"a": report.Pass, "ui": report.Pass, "ui_wrong": report.Fail, "z": report.Pass}) {
			t.Errorf("%s: trybuild's target gives %v", name, ui)
		}
		if overflow.Name != "deep" || overflow.Status != report.Fail || !strings.Contains(overflow.Message, "overflowed its stack") {
			t.Errorf("%s: the overflow gives %+v", name, overflow)
		}
		if r.Unfinished != "the tests of so tests/so.rs ended before the last of them" {
			t.Errorf("%s: unfinished, as %q", name, r.Unfinished)
		}
	}
}

func TestAHarnessMayNameItsTestsForFiles(t *testing.T) {
	const output = "running 1 test\ntest ui::a.rs ... ok\ntest result: ok. 1 passed; 0 failed;\ncargo ended with 0"
	if r := readCargo(strings.SplitSeq(output, "\n")); r.Unfinished != "" || len(r.Tests) != 1 || r.Tests[0].Status != report.Pass {
		t.Errorf("got %+v", r)
	}
}
