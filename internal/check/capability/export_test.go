package capability

import (
	"testing"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

// ReadRecorded has a check read what its command printed in /checkout, which held some files.
func ReadRecorded(t *testing.T, c Check, toolchains toolchain.Set, files gittest.Files, exit int, output string) ([]check.Finding, error) {
	t.Helper()
	c, err := c.withToolchains(toolchains)
	if err != nil {
		t.Fatal(err)
	}
	return c.read(execution(exit, output), site{root: "/checkout", files: treeOf(t, files), dir: c.Dir})
}
