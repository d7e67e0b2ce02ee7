package rust

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// Stable Rust gives results only as text.
var (
	// With --verbose, cargo names the binary alone.
	targetLine  = lazy.New("^ +Running (?:(?:unittests )?(\\S.*) \\(|`).*/deps/(\\w+)-[0-9a-f]{16}\\b[^/]*[)`]$")
	exampleLine = lazy.New(`^ +Running (?:unittests )?(\S.*) \(.*/(\w+)-[0-9a-f]{16}\)$`)
	docLine     = lazy.New(`^ +Doc-tests (\S+)$`)
	countLine   = lazy.New(`^running (\d+) tests?$`)
	// What a test prints without capture may come before its line, or between its name and its result.
	testLine    = lazy.New(`test (.+?)(?: - should panic| - compile(?: fail)?)? +\.\.\. (.*)$`)
	resultWord  = lazy.New(`^(ok|FAILED|ignored)(?:,.*| <[\d.]+s>)?$`)
	summaryLine = lazy.New(`^test result: \w+\. (\d+) passed; (\d+) failed;`)
	outputLine  = lazy.New(`^---- (.+) stdout ----$`)
	// fileLine matches what trybuild prints for each file that one test has it compile. Another test's line may follow it.
	fileLine     = lazy.New(`^test (\S+\.rs)(?: \[should [a-z ]+\])? +\.\.\. (.*)$`)
	overflowLine = lazy.New(`^thread '([\w:]+)'(?: \(\d+\))? has overflowed its stack$`)
	docPosition  = lazy.New(` ?\(line (\d+)\)$`)
)

func read(p *toolchain.Probe) []report.Report { return p.Results(readCargo) }

// A run is one `cargo test`, as far as it has been read.
type run struct {
	report report.Report
	unit   string
	// open means that a harness has said how many tests it runs, and has not yet summed them up.
	open bool
	// tests are those of that harness, and said is what each of them printed.
	tests []report.Test
	said  map[string]*report.Message
	// announced is how many tests it runs. files are results named for a source file, which are its tests only if they make up that number.
	announced int
	files     []report.Test
	// captured takes the lines of captured output that a harness prints after its last result.
	captured *report.Message
	// failed means that something has failed in this unit.
	failed bool
	errors report.Message
	exit   string
}

func readCargo(lines iter.Seq[string]) report.Report {
	r := &run{report: report.Report{Runner: runner}}
	for line := range lines {
		r.read(line)
	}
	r.breakOff()
	failed := slices.ContainsFunc(r.report.Tests, func(t report.Test) bool { return t.Status.Failed() })
	explained := failed || r.report.Unfinished != ""
	if r.exit == "" {
		r.report.Unfinished = "cargo test did not come to its end"
	} else if r.exit != "0" && !explained {
		r.report.Tests = append(r.report.Tests, report.Test{Unit: "the build", Status: report.Error, Message: r.errors.String()})
	}
	return r.report
}

func (r *run) read(line string) {
	exit, ended := strings.CutPrefix(line, "cargo ended with ")
	summary, output := summaryLine.FindStringSubmatch(line), outputLine.FindStringSubmatch(line)
	switch {
	case ended:
		r.exit = exit
	case r.open && summary != nil:
		r.close(summary[1], summary[2])
	case r.open && output != nil:
		r.captured = &report.Message{}
		r.said[output[1]] = r.captured
	case line == "failures:" || line == "successes:":
		r.captured = &report.Message{}
	case r.open && r.captured != nil:
		r.captured.Add(line)
	case unitOf(line) != "":
		r.breakOff()
		r.unit, r.failed = unitOf(line), false
	case r.open:
		r.readResult(line)
	case countLine.MatchString(line):
		r.open, r.tests, r.files, r.captured = true, nil, nil, nil
		r.announced, _ = strconv.Atoi(countLine.FindStringSubmatch(line)[1]) // they are digits
		r.said = map[string]*report.Message{}
	default:
		r.readOther(line)
	}
}

func unitOf(line string) string {
	if match := docLine.FindStringSubmatch(line); match != nil {
		return match[1] + " doc-tests"
	}
	for _, pattern := range []*lazy.Regexp{targetLine, exampleLine} {
		if match := pattern.FindStringSubmatch(line); match != nil {
			return strings.TrimSpace(match[2] + " " + match[1])
		}
	}
	return ""
}

func (r *run) readResult(line string) {
	if match := overflowLine.FindStringSubmatch(line); match != nil {
		r.overflowed(match[1], line)
		return
	}
	if match := fileLine.FindStringSubmatch(line); match != nil {
		r.files = append(r.files, report.Test{Unit: r.unit, Name: match[1], Status: statusOf(match[2])})
		if line = match[2]; !testLine.MatchString(line) {
			return
		}
	}
	if match := testLine.FindStringSubmatch(line); match != nil {
		r.tests = append(r.tests, report.Test{Unit: r.unit, Name: match[1]})
		line = match[2]
	}
	if last := len(r.tests) - 1; last >= 0 && r.tests[last].Status == "" {
		r.tests[last].Status = statusOf(line)
	}
}

// statusOf returns the status that a text is the word for, or "".
func statusOf(text string) report.Status {
	word := resultWord.FindStringSubmatch(text)
	if word == nil {
		return ""
	}
	return map[string]report.Status{"ok": report.Pass, "FAILED": report.Fail, "ignored": report.Skip}[word[1]]
}

// overflowed notes the test that aborts its harness. Where tests run in parallel, only the name of its thread tells which it is.
func (r *run) overflowed(thread, line string) {
	r.said[thread] = &report.Message{}
	r.said[thread].Add(line)
	begun := slices.ContainsFunc(r.tests, func(t report.Test) bool { return t.Name == thread || t.Status == "" })
	if !begun && thread != "main" {
		r.tests = append(r.tests, report.Test{Unit: r.unit, Name: thread})
	}
}

// readOther reads a line that is cargo's own, or that of a target with no harness.
func (r *run) readOther(line string) {
	if strings.HasPrefix(line, "error") || r.errors.String() != "" {
		r.errors.Add(line)
	}
	targetFailed := strings.HasPrefix(line, "error: test failed") || strings.HasPrefix(line, "error: doctest failed")
	if targetFailed && !r.failed {
		r.failed = true
		r.report.Tests = append(r.report.Tests, report.Test{Unit: r.unit, Status: report.Error, Message: line})
	}
}

// close takes the tests of a harness that has given its totals.
func (r *run) close(passed, failed string) {
	if len(r.tests)+len(r.files) == r.announced {
		r.tests = append(r.tests, r.files...)
	}
	counts := map[report.Status]int{}
	for _, t := range r.tests {
		counts[t.Status]++
	}
	// A result that is hidden in a test's own output is known from the totals, if all such agree.
	unknown := counts[""]
	switch {
	case unknown == 0:
	case strconv.Itoa(counts[report.Fail]+unknown) == failed:
		r.settle(report.Fail)
		counts[report.Fail] += unknown
	case strconv.Itoa(counts[report.Pass]+unknown) == passed:
		r.settle(report.Pass)
		counts[report.Pass] += unknown
	}
	if strconv.Itoa(counts[report.Pass]) != passed || strconv.Itoa(counts[report.Fail]) != failed {
		r.report.Unfinished = "the results that cargo printed for " + r.unit + " do not add up to its totals"
	}
	r.failed = r.failed || failed != "0"
	r.keep()
}

// settle gives a status to the tests that have none.
func (r *run) settle(status report.Status) {
	for i := range r.tests {
		r.tests[i].Status = cmp.Or(r.tests[i].Status, status)
	}
}

// breakOff takes the tests of a harness that ended without its totals, if there is one.
func (r *run) breakOff() {
	if r.open {
		r.report.Unfinished = "the tests of " + r.unit + " ended before the last of them"
		r.settle(report.Fail)
		r.keep()
	}
}

// keep adds the harness's tests to the report.
func (r *run) keep() {
	r.open = false
	// A doc test is named for its line, which any edit moves. It is known by its item and its order there instead.
	slices.SortStableFunc(r.tests, func(a, b report.Test) int { return cmp.Compare(lineOf(a.Name), lineOf(b.Name)) })
	for _, t := range r.tests {
		if said := r.said[t.Name]; said != nil && t.Status == report.Fail {
			t.Message = said.String()
		}
		if lineOf(t.Name) == 0 {
			t.Selector = t.Name
		}
		t.Name = strings.TrimSuffix(docPosition.ReplaceAllString(t.Name, ""), " -")
		if t.Status != "" {
			r.report.Tests = append(r.report.Tests, t)
		}
	}
}

func lineOf(name string) (line int) {
	if match := docPosition.FindStringSubmatch(name); match != nil {
		line, _ = strconv.Atoi(match[1]) // they are digits
	}
	return line
}
