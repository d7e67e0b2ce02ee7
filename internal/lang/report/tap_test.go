package report_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/report"
)

// tape's own output is read in the suite of its toolchain. These are the other forms that the protocol allows.
func TestTAP(t *testing.T) {
	for text, want := range map[string]string{
		"ok  \texample.com/a\t0.1s\nok then":                                              "",
		"1..2\nok 1 one\nnot ok 2 two # TODO later":                                       "one=pass two=skip;",
		"ok 1 - a\n1..1\n1..1\nnot ok 1 - a":                                              "a=pass; a=fail;",
		"TAP version 14\n# Subtest: a\n    ok 1 - b\n    1..1\nok 1 - a # time=3ms\n1..1": "a > b=pass a=pass;",
		"1..1\nnot ok 1 - a\n  ---\n  got: |\n    ok 2 - quoted\n  ...":                   "a=fail;",
		"ok 200\nnot ok 404\nok 1 item\n1..x":                                             "",
		"1..3\nok 1 - a":                                                                  "a=pass (unfinished);",
		"TAP version 13\nok 1 - a":                                                        "a=pass (unfinished);",
		"1..1\nBail out! No database":                                                     "(unfinished);",
		"TAP version 13\n1..0 # SKIP":                                                     ";",
	} {
		var got []string
		for _, r := range report.ReadTAP(strings.SplitSeq(text, "\n")) {
			var words []string
			for _, test := range r.Tests {
				words = append(words, test.ID()+"="+string(test.Status))
			}
			if r.Unfinished != "" {
				words = append(words, "(unfinished)")
			}
			got = append(got, strings.Join(words, " ")+";")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
