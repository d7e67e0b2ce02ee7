package commands

import (
	"regexp"
	"slices"
	"strings"
)

// unbuilt begins the name of a failure that kept tests from running at all.
const unbuilt = "the build of "

var (
	colour = regexp.MustCompile(`\x1b\[[0-9;]*m|\r`)

	// failedTest matches the line on which a runner names a test that failed.
	failedTest = regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^\s*--- FAIL: (\S+)`,                                           // go test
		`^FAIL\t(\S+)\t`,                                                // go test, the package
		`^(?:FAILED|ERROR) (\S+::.+?)(?: - .*)?$`,                       // pytest
		`^(?:FAIL|ERROR): (\w+ \(\S+\).*)$`,                             // unittest
		`^\s*not ok \d+ - ([^#\n]+?)\s*$`,                               // TAP, node --test
		`^\s*✖ (.+?) \([\d.]+ms\)$`,                                     // node --test, on a terminal
		`^\s*● (.+ › .+)$`,                                              // Jest
		`^\s*FAIL +(\S+ > .+)$`,                                         // Vitest
		`^ {4,}\d+\) (.+)$`,                                             // Mocha
		`^test (\S+) \.\.\. FAILED$`,                                    // cargo test
		`^\[ERROR\] (\S+) +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)`, // Maven Surefire
		`^(\S+ > .+) FAILED$`,                                           // Gradle
	}, "|"))

	failedBuild = regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^FAIL\t(\S+) \[(?:build|setup) failed\]`, // go test
		`^(panic): `,                       // go test, which runs no more of that package
		`^ERROR (\S+\.py)(?: - .*)?$`,      // pytest
		`^ERROR: (\S+) \(unittest\.loader`, // unittest
	}, "|"))
)

// failures lists the tests that a runner's output names as failed.
func failures(output string) []string {
	output = colour.ReplaceAllString(output, "")
	var names []string
	for prefix, pattern := range map[string]*regexp.Regexp{"": failedTest, unbuilt: failedBuild} {
		for _, match := range pattern.FindAllStringSubmatch(output, -1) {
			names = append(names, prefix+strings.Join(match[1:], ""))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
