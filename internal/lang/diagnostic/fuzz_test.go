package diagnostic_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/diagnostic"
)

func FuzzRead(f *testing.F) {
	f.Add("a.py:3:1: E501 too long\na.py:4: note: see\nsrc/b.ts(2,5): error TS1: no [rule]\n12:30:01 done")
	f.Fuzz(func(t *testing.T, output string) {
		problems, err := diagnostic.Read(strings.SplitSeq(output, "\n"), diagnostic.Common())
		if err != nil || len(problems) > 1+strings.Count(output, "\n") {
			t.Fatalf("%d problems, and %v", len(problems), err)
		}
		for _, p := range problems {
			if p.Path == "" || p.Line < 0 || !strings.Contains(output, p.Path) {
				t.Errorf("%+v is at no place that the output names", p)
			}
		}
	})
}
