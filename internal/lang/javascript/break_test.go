//go:build cgo

package javascript_test

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/lang/javascript"
	"github.com/dojo/dojo/internal/lang/syntax"
)

func TestBreaksHoldUnderFakeTimers(t *testing.T) {
	rig := labtest.New(t)
	rig.Require("node")
	source := []byte("Date.now = () => 0;\nfunction f(n) { return n; }\nrequire('node:assert').ok(f(f));\n")
	parts, err := syntax.Parts("a.js", source)
	i := slices.IndexFunc(parts, func(part syntax.Part) bool { return part.Name == "f" })
	if err != nil || i < 0 || len(parts[i].Breaks) == 0 {
		t.Fatal(parts, err)
	}
	versions := [][]byte{source, javascript.Toolchain().Break(source)}
	for _, b := range parts[i].Breaks {
		versions = append(versions, b.Apply(source))
	}
	for i, version := range versions {
		node := exec.CommandContext(t.Context(), "node", "-e", string(version))
		if err := node.Run(); (err == nil) != (i == 0) {
			t.Errorf("got %v from:\n%s", err, version)
		}
	}
}
