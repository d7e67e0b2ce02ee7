package dojo_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/repo/git/gittest"
)

const module = "github.com/dojo/dojo"

// buildFixer builds testdata/fixer as a module of its own, on dojo's own versions of its dependencies, and so with no network.
func buildFixer(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/fixer")))
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(name)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	checkout, err := os.Getwd()
	must(t, err)
	for _, args := range [][]string{
		{"mod", "edit", "-module=example.com/fixer", "-require=" + module + "@v0.0.0", "-replace=" + module + "=" + checkout},
		{"build", "-buildvcs=false", "-o", "fixer"},
	} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", args, err, out)
		}
	}
	return filepath.Join(dir, "fixer")
}

func TestProgramInAnotherModuleFixesALink(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	fixer, git := buildFixer(t), gittest.New(t)
	// Both commands run under a keeper, and the capability's output is spoilt by any word of the program's own.
	git.Commit(gittest.Files{
		"README.md": "See the [guide](guide.md).\n", "guide.md": "# Guide\n",
		".dojo/config.toml":                        "[verify]\ndocs_commands = ['test -f docs/guide.md']\n",
		".dojo/capabilities/quiet/capability.toml": "[[check]]\nid = 'quiet'\non_problem = 'LOUD'\nformat = 'signal'\ncommand = ['echo', '{\"signal\": \"healthy\"}']\n",
	})
	git.Commit(gittest.Files{"docs/guide.md": "# Guide\n"}, "guide.md")
	run := func(env ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), fixer)
		cmd.Dir, cmd.Env = git.Root, slices.Concat(options(t, "").Env, env, []string{"DOJO_TRUST=1", "FIXER_SETTING=1"})
		return cmd.CombinedOutput()
	}

	if out, err := run("FIXER_ONCE=" + filepath.Join(t.TempDir(), "lock")); err == nil || !bytes.Contains(out, []byte("another fixer is running")) {
		t.Errorf("a program that cannot start twice is not told why: %v\n%s", err, out)
	}
	out, err := run()
	if err != nil || !strings.Contains(string(out), "pass resolved") || !strings.Contains(string(out), "pass commands") {
		t.Fatalf("%v\n%s", err, out)
	}
	if readme := git.Git("show", "HEAD:README.md"); readme != "See the [guide](docs/guide.md)." {
		t.Errorf("README.md is %q", readme)
	}
}
