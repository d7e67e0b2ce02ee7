package lab

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// Unbuilt begins the name of a failure that kept tests from running at all.
const Unbuilt = "the build of "

var (
	colour = lazy.New(`\x1b\[[0-9;]*m|\r`)

	// failedTest matches the line on which a runner names a test that failed.
	failedTest = lazy.New(`(?m)` + strings.Join([]string{
		`^\s*--- FAIL: (\S+)`,                     // go test
		`^FAIL\t(\S+)\t`,                          // go test, the package
		`^(?:FAILED|ERROR) (\S+::.+?)(?: - .*)?$`, // pytest
		`^(?:FAIL|ERROR): (\w+ \(\S+\).*)$`,       // unittest
		`^\s*not ok \d+ - ([^#\n]+?)\s*$`,         // TAP, node --test
		`^\s*✖ (.+?) \([\d.]+ms\)$`,               // node --test, on a terminal
		`^\s*● (.+)$`,                             // Jest
		`^\s*FAIL +(\S+ > .+)$`,                   // Vitest
		`^ {4,}\d+\) (.+)$`,                       // Mocha
		`^test (\S+) \.\.\. FAILED$`,              // cargo test
		`^\[ERROR\] (\S+) +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)`, // Maven Surefire
		`^(\S+ > .+) FAILED$`, // Gradle
	}, "|"))

	failedBuild = lazy.New(`(?m)` + strings.Join([]string{
		`^FAIL\t(\S+) \[(?:build|setup) failed\]`, // go test
		`^(panic): `,                       // go test, which runs no more of that package
		`^ERROR (\S+\.py)(?: - .*)?$`,      // pytest
		`^ERROR: (\S+) \(unittest\.loader`, // unittest
	}, "|"))

	// failFast matches a command, or the echo of one, that gives up at its first failure.
	failFast = lazy.New(`(?m)--?(fail-?fast|bail|exitfirst|maxfail)\b|\b(pytest|unittest)\b.* -[a-z]*[xf][a-z]*( |$)|stopping after \d+ failure`)
	// cargoStopped is what cargo says when it leaves the remaining test targets out.
	cargoStopped = lazy.New(`(?m)^error: test failed, to rerun pass`)

	// passedCount matches a runner's total of the tests that passed.
	passedCount = lazy.New(`(?m)` + strings.Join([]string{
		`^[= ]*(?:(?:\d+ \w+, )*(\d+) passed\b.*|\d+ failed\b.*) in [\d.]+s`, // pytest
		`^Ran (\d+) tests? in `,            // unittest, before those below are taken off
		`^(?:#|ℹ) pass +(\d+)$`,            // node --test
		`^\s*Tests:? .*?(\d+) passed`,      // Jest, Vitest
		`^\s*(\d+) passing\b`,              // Mocha
		`^test result: \w+\. (\d+) passed`, // cargo test
	}, "|"))
	unittestEnd   = lazy.New(`(?m)^(?:OK|FAILED) \(.*\)$`)
	unittestCount = lazy.New(`=(\d+)`)
)

// StoppedEarly reports whether a failing run may have left tests out.
func (t Trial) StoppedEarly() bool {
	command, output := t.Command, t.Output
	keepsGoing := strings.Contains(command, "--no-fail-fast")
	_, rest, chained := strings.Cut(command, "&&")
	if chained && strings.HasPrefix(command, "cd ") {
		chained = strings.Contains(rest, "&&")
	}
	return chained || !keepsGoing && (failFast.MatchString(command+"\n"+output) || cargoStopped.MatchString(output))
}

// Failures lists the tests that the runner's output names as failed.
func (t Trial) Failures() []string {
	output := colour.ReplaceAllString(t.Output, "")
	var names []string
	for prefix, pattern := range map[string]*lazy.Regexp{"": failedTest, Unbuilt: failedBuild} {
		for _, match := range pattern.FindAllStringSubmatch(output, -1) {
			names = append(names, prefix+strings.Join(match[1:], ""))
		}
	}
	// Jest heads a test's logging as it heads a failure.
	names = slices.DeleteFunc(names, func(name string) bool { return name == "Console" })
	slices.Sort(names)
	return slices.Compact(names)
}

// Passes returns how many tests passed, if the runner's output gives a total.
func (t Trial) Passes() (count int, known bool) {
	output := colour.ReplaceAllString(t.Output, "")
	sum := func(matches [][]string) (total int) {
		for _, match := range matches {
			n, _ := strconv.Atoi(strings.Join(match[1:], "")) // a summary with no passes has no number
			total += n
		}
		return total
	}
	totals := passedCount.FindAllStringSubmatch(output, -1)
	others := unittestCount.FindAllStringSubmatch(strings.Join(unittestEnd.FindAllString(output, -1), " "), -1)
	return max(sum(totals)-sum(others), 0), len(totals) > 0
}
