// Package reporttest holds what must be true of the reports that any reader makes from any output.
package reporttest

import (
	"iter"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/report"
)

// A Reader turns a runner's output into reports.
type Reader func(lines iter.Seq[string]) []report.Report

// Check reads some output, tests the reports, and says whether they show a run that finished without a failure.
func Check(t *testing.T, output string, read Reader) (passed bool) {
	t.Helper()
	reports := read(strings.SplitSeq(output, "\n"))
	if again := read(strings.SplitSeq(output, "\n")); !reflect.DeepEqual(reports, again) {
		t.Fatalf("the same output gave %+v and then %+v", reports, again)
	}
	report.Number(reports)
	passed = len(reports) > 0
	seen := map[string]bool{}
	for _, r := range reports {
		passed = passed && r.Unfinished == ""
		for _, test := range r.Tests {
			if !slices.Contains([]report.Status{report.Pass, report.Fail, report.Skip, report.Error}, test.Status) {
				t.Errorf("%+v has no known status", test)
			}
			// One result would hide the other.
			if seen[test.ID()] {
				t.Errorf("two tests have the id %q", test.ID())
			}
			if line := test.DeclaredAt([]byte(output)); line > 1+strings.Count(output, "\n") {
				t.Errorf("%q is declared past the end, on line %d", test.Name, line)
			}
			if test.NamedIn("") {
				t.Errorf("%q is named in an empty text", test.Name)
			}
			seen[test.ID()] = true
			passed = passed && !test.Status.Failed()
		}
	}
	return passed
}
