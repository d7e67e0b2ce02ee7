package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/cli"
)

func TestReferenceIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(committed), string(reference(cli.Commands()))); diff != "" {
		t.Errorf("docs/commands.md is out of date: run `go generate ./internal/cli/manual`\n%s", diff)
	}
}

func TestManPagesKeepTheHelpAsItIsWritten(t *testing.T) {
	dir := t.TempDir()
	if err := manPages(cli.Commands(), dir, "v1.2.3"); err != nil {
		t.Fatal(err)
	}
	for page, want := range map[string]string{
		"dojo.1":                 `"dojo v1.2.3"`,
		"dojo-task-add.1":        "dojo task add [TITLE] [-] [flags]",
		"dojo-think.1":           "(the default)\nScout           maps routes",
		"dojo-completion-bash.1": "source <(dojo completion bash)",
	} {
		if text, err := os.ReadFile(filepath.Join(dir, page)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %v\n%s", page, want, err, text)
		}
	}
}

func TestGeneratorIsNotLinkedIntoDojo(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../../cmd/dojo").Output()
	if err != nil || !strings.Contains(string(deps), "spf13/cobra\n") || strings.Contains(string(deps), "md2man") {
		t.Errorf("%v\n%s", err, deps)
	}
}
