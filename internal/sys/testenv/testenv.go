// Package testenv decides what a test does when something it needs is absent:
// it skips on a developer's machine, and fails where DOJO_TEST_NO_SKIP=1.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Require returns the path of a program on the PATH, or ends the test as [Missing] does.
func Require(tb testing.TB, program string) string {
	tb.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(tb, program+" on the PATH")
	}
	return path
}

// Missing ends a test that cannot run without what.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if !MaySkip() {
		tb.Fatalf("this test needs %s, and DOJO_TEST_NO_SKIP=1 forbids skipping it", what)
	}
	tb.Skipf("this test needs %s", what)
}

// MaySkip reports whether a test may skip for want of something. In CI it may not.
func MaySkip() bool { return os.Getenv("DOJO_TEST_NO_SKIP") != "1" }
