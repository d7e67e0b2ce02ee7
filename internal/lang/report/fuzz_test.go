package report_test

import (
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/report/reporttest"
)

func FuzzTAP(f *testing.F) {
	f.Add("TAP version 13\n# adds\nok 1 - one\nnot ok 2 two # TODO later\n  ---\n  at: a.js\n  ...\n1..2\n# tests 2\n")
	f.Add("a: TAP version 14\na: # Subtest: g\na:     ok 1 - x\na:     1..1\na: ok 1 - g # time=1ms\na: Bail out! no\n")
	f.Add("1..3\nok 1 - x\nok 2 - x\nnot ok 3 - x (#2)\n")
	f.Fuzz(func(t *testing.T, output string) {
		if reporttest.Check(t, output, report.ReadTAP) && !strings.Contains(output, "1..") {
			t.Error("a stream with no plan passed")
		}
	})
}

func FuzzJUnit(f *testing.F) {
	f.Add(`<testsuites><testsuite name="s"><testcase classname="c" name="a"><failure message="m">text</failure></testcase>` +
		`<testcase name="b" status="notrun"/><testcase name="c"><skipped/></testcase><error message="e"/></testsuite></testsuites>`)
	f.Fuzz(func(t *testing.T, output string) {
		read := func(iter.Seq[string]) []report.Report {
			return []report.Report{report.ReadJUnit("out.xml", strings.NewReader(output))}
		}
		if reporttest.Check(t, output, read) && !strings.Contains(output, "testsuite") {
			t.Error("a file with no suite passed")
		}
	})
}

func FuzzRecords(f *testing.F) {
	f.Add(`{"runner":"pytest"}` + "\n" + `{"test":{"unit":"a.py","name":"test_a","status":"pass"}}` + "\n" + `{"end":""}`)
	f.Add(`{"test":{"name":"no status"}}` + "\n" + `{"end":""}`)
	f.Fuzz(func(t *testing.T, output string) {
		read := func(lines iter.Seq[string]) []report.Report { return []report.Report{report.ReadRecords(lines)} }
		if reporttest.Check(t, output, read) && !slices.ContainsFunc([]string{"end", `\u`}, func(s string) bool { return strings.Contains(strings.ToLower(output), s) }) {
			t.Error("records with no end passed")
		}
	})
}
