//go:build cgo

package cli_test

import "testing"

func TestStubsAreImplementedNotSilenced(t *testing.T) {
	t.Parallel()
	judgeRepairs(t, "testdata/stubs/*.txtar", "work", "--type", "STUB_IMPL", "--agent", "script")
}
