package exam

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/display"
)

// A place is where a test is written in an exam. Its line is 0 if that is not known.
type place struct {
	file referee.ExamFile
	line int
}

func locate(exam referee.Exam, test report.Test) place {
	for _, f := range exam.Files {
		if line := test.DeclaredAt([]byte(f.Content)); line > 0 && test.MayBeIn(f.Path) {
			return place{f, line}
		}
	}
	return place{}
}

// source returns the test's own lines: its first, those that are indented below it, and the brackets that close them.
func (p place) source() string {
	if p.line == 0 {
		return ""
	}
	lines := strings.Split(p.file.Content, "\n")[p.line-1:]
	depth := indentOf(lines[0])
	end := 1
	for ; end < len(lines); end++ {
		text := strings.TrimSpace(lines[end])
		if text == "" {
			continue
		}
		indent, isBracket := indentOf(lines[end]), strings.ContainsAny(text[:1], ")]{}")
		if indent < depth || indent == depth && !isBracket {
			break
		}
	}
	source := strings.TrimRight(strings.Join(lines[:end], "\n"), " \t\r\n")
	const most = 4000
	return strings.ToValidUTF8(source[:min(len(source), most)], "")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// leafTests returns some tests without those that only group others of them.
func leafTests(tests []report.Test) []report.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(group report.Test) bool {
		return slices.ContainsFunc(tests, func(t report.Test) bool {
			return strings.HasPrefix(t.ID(), group.ID()+"/") || strings.HasPrefix(t.ID(), report.Join(group.ID(), ""))
		})
	})
}

func concernAbout(exam referee.Exam, test report.Test) referee.Remark {
	at := locate(exam, test)
	outcome := "fails"
	if test.Status != report.Fail {
		outcome = "does not run"
	}
	return referee.Remark{
		Kind: referee.ExamFailed, Path: at.file.Path, Line: at.line, Cause: "exam " + test.ID(),
		Message:  fmt.Sprintf("the exam's test `%s` %s on the change, and either may be wrong", display.OneLine(test.ID()), outcome),
		Evidence: evidence(at.source(), test),
	}
}

func evidence(source string, test report.Test) string {
	return strings.TrimLeft(source+"\n\n"+cmp.Or(test.Message, "The runner gave no output for it."), "\n")
}

// showOne returns the one failure that the author may see. Source that other tests share, as in a table, would give those away too.
func showOne(exam referee.Exam, failures, all []report.Test) string {
	for _, failure := range failures {
		at := locate(exam, failure)
		shares := func(other report.Test) bool { return other.ID() != failure.ID() && locate(exam, other) == at }
		if at.line > 0 && !slices.ContainsFunc(all, shares) {
			return failure.ID() + "\n\n" + evidence(at.source(), failure)
		}
	}
	return failures[0].ID() + "\n\n" + evidence("", failures[0])
}
