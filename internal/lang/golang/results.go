package golang

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	unbuilt = lazy.New(`^FAIL\t(\S+) \[(?:build|setup) failed\]`)
	cached  = lazy.New(`^ok  \t(\S+)\t\(cached\)`)

	// These may follow what a test printed with no end of line. What a test logs is indented.
	starting = lazy.New(`^(?:\S.*)?=== (RUN|PAUSE|CONT|NAME) +(\S*)$`)
	ending   = lazy.New(`^(?: *|\S.*)--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`)
	// marks removes the control characters that -test.v=test2json adds.
	marks = strings.NewReplacer("\x0e", "", "\x0f", "", "\x16", "")
)

func read(p *toolchain.Probe) []report.Report {
	packages := p.Results(func(lines iter.Seq[string]) report.Report { return readBinary(p, lines) })
	_, err := os.Stat(filepath.Join(p.Dir, "started"))
	all := toolchain.Merge(runner, packages)
	started := err == nil || len(all.Tests) > 0
	for line := range p.Output {
		if match := unbuilt.FindStringSubmatch(line); match != nil && started {
			all.Tests = append(all.Tests, report.Test{Unit: match[1], Status: report.Error, Message: "it does not build"})
		}
		if match := cached.FindStringSubmatch(line); match != nil && !started {
			all.Unfinished = "go test answered for " + match[1] + " from its cache: call go by its name, or add -count=1"
		}
	}
	if !started && all.Unfinished == "" {
		return nil
	}
	return []report.Report{all}
}

// A binary is the run of one package's tests, as far as it has been read.
type binary struct {
	dir, unit string
	// tests have no status while they run. places maps each name to the last test of that name.
	tests  []report.Test
	places map[string]int
	said   map[string]*report.Message
	// current is the test that output belongs to, or "" between tests.
	current string
	// summed means that the testing package printed its final PASS or FAIL, and exit is the exit code if there is one.
	summed bool
	exit   string
}

// readBinary reads a file that exec.sh wrote.
func readBinary(p *toolchain.Probe, lines iter.Seq[string]) report.Report {
	b := &binary{places: map[string]int{}, said: map[string]*report.Message{}}
	var header []string // the package's folder, and then the binary's arguments
	for line := range lines {
		if len(header) < 2 {
			header = append(header, line)
			b.dir, b.unit = header[0], p.Relative(header[0])
		} else if line != "" {
			b.read(marks.Replace(line))
		}
	}
	return b.report(len(header) == 2 && strings.Contains(header[1], "-test.failfast=true"))
}

// read takes one line. A test may print what looks like a result, but its real one comes after that.
func (b *binary) read(line string) {
	exit, exited := strings.CutPrefix(line, "the binary ended with ")
	start, end := starting.FindStringSubmatch(line), ending.FindStringSubmatch(line)
	switch {
	case exited:
		b.exit = exit
	case (line == "PASS" || line == "FAIL") && !b.running():
		b.summed, b.current = true, ""
	case start != nil:
		b.summed, b.current = false, start[2]
		if start[1] == "RUN" {
			top, _, _ := strings.Cut(b.current, "/")
			b.places[b.current] = len(b.tests)
			b.tests = append(b.tests, report.Test{Unit: strings.TrimSuffix(b.unit, "."), Name: b.current, Selector: b.dir + "\t" + top})
		}
	case end != nil:
		if i, ok := b.places[end[2]]; ok {
			b.tests[i].Status = report.Status(strings.ToLower(end[1]))
		}
	default:
		if b.said[b.current] == nil {
			b.said[b.current] = &report.Message{}
		}
		b.said[b.current].Add(strings.TrimSpace(line))
	}
}

// running reports whether the test that printed last has no result yet.
func (b *binary) running() bool {
	i, ok := b.places[b.current]
	return ok && b.tests[i].Status == ""
}

func (b *binary) report(failFast bool) report.Report {
	// A crash ends every test that is under way, and the one that printed last is taken to have caused it.
	if b.running() {
		b.tests[b.places[b.current]].Status = report.Fail
	}
	r := report.Report{Tests: slices.DeleteFunc(b.tests, func(t report.Test) bool { return t.Status == "" })}
	var failed bool
	for i, t := range r.Tests {
		if t.Status == report.Fail {
			failed = true
			r.Tests[i].Message = b.message(t.Name)
		}
	}
	switch {
	case b.exit == "" || !b.summed && len(b.tests) > 0:
		r.Unfinished = "the tests in " + b.unit + " ended before the last of them"
	case failed && failFast:
		r.Unfinished = "the tests in " + b.unit + " stopped at their first failure"
	case !failed && b.exit != "0":
		r.Tests = append(r.Tests, report.Test{Unit: b.unit, Status: report.Error, Message: b.message("")})
	}
	return r
}

func (b *binary) message(test string) string {
	if b.said[test] == nil {
		return ""
	}
	return b.said[test].String()
}
