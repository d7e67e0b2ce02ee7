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

	starting = lazy.New(`^=== (RUN|CONT|NAME) +(.*)$`)
	ending   = lazy.New(`^ *--- (PASS|FAIL|SKIP): (.+) \([\d.]+s\)$`)
)

func read(p *toolchain.Probe) []report.Report {
	packages := p.Results(func(lines iter.Seq[string]) report.Report { return readBinary(p, lines) })
	_, err := os.Stat(filepath.Join(p.Dir, "started"))
	started := err == nil || len(packages) > 0

	all := toolchain.Merge(runner, packages)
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
	tests     []report.Test
	// running maps the name of each test that has no result yet to its place among the tests.
	running map[string]int
	said    map[string]*report.Message
	// current is the test that output belongs to, or "" between tests.
	current string
	// summed means that the testing package gave its last word, and exit is the exit code if there is one.
	summed bool
	exit   string
}

// readBinary reads a file that exec.sh wrote.
func readBinary(p *toolchain.Probe, lines iter.Seq[string]) report.Report {
	b := &binary{running: map[string]int{}, said: map[string]*report.Message{}}
	var header []string
	for line := range lines {
		if len(header) < 2 {
			header = append(header, line)
			b.dir, b.unit = header[0], p.Relative(header[0])
			continue
		}
		output, event, isEvent := strings.Cut(line, "\x16")
		if output != "" {
			b.say(output)
		}
		if isEvent {
			b.event(event)
		}
	}
	return b.report(len(header) == 2 && strings.Contains(header[1], "-test.failfast=true"))
}

func (b *binary) say(line string) {
	if b.said[b.current] == nil {
		b.said[b.current] = &report.Message{}
	}
	b.said[b.current].Add(strings.Trim(line, " \x0e\x0f"))
}

func (b *binary) event(text string) {
	if code, ok := strings.CutPrefix(text, "EXIT "); ok {
		b.exit = code
	} else if text == "PASS" || text == "FAIL" {
		b.summed, b.current = true, ""
	} else if match := starting.FindStringSubmatch(text); match != nil {
		b.current = match[2]
		if match[1] == "RUN" {
			top, _, _ := strings.Cut(b.current, "/")
			b.running[b.current] = len(b.tests)
			b.tests = append(b.tests, report.Test{Unit: strings.TrimSuffix(b.unit, "."), Name: b.current, Selector: b.dir + "\t" + top})
		}
	} else if match := ending.FindStringSubmatch(text); match != nil {
		if i, ok := b.running[match[2]]; ok {
			b.tests[i].Status = report.Status(strings.ToLower(match[1]))
			delete(b.running, match[2])
		}
	}
}

func (b *binary) report(failFast bool) report.Report {
	// A crash ends every test that is under way, and the one that was speaking is taken to have caused it.
	if i, ok := b.running[b.current]; ok {
		b.tests[i].Status = report.Fail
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
