package workflow_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/plan/workflow"
)

func TestAttachReadsAFileAsAnImportDoes(t *testing.T) {
	for saved, want := range map[string]string{
		"\xff\xfec\x00a\x00f\x00\xe9\x00":          "\ncafé\n",
		"caf\xe9":                                  "save it as UTF-8",
		strings.Repeat("x", workflow.MaxContext+1): "pass the limit",
	} {
		path := filepath.Join(t.TempDir(), "notes.txt")
		if err := os.WriteFile(path, []byte(saved), 0o644); err != nil {
			t.Fatal(err)
		}
		var req workflow.Request
		err := req.Attach(path)
		got := req.Context
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.20q: got %.200q, want %q", saved, got, want)
		}
	}
}
