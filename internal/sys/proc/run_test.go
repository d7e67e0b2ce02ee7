package proc_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
)

// shell returns a command that runs script in a new directory.
func shell(t *testing.T, script string) proc.Command {
	t.Helper()
	return proc.Command{Args: []string{"sh", "-c", script}, Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}}
}

// output runs c and returns all that it prints.
func output(t *testing.T, c proc.Command) (string, int) {
	t.Helper()
	var out bytes.Buffer
	c.Stdout, c.Stderr = &out, &out
	code, err := proc.Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), code
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestRunConnectsStreamsAndEnvironment(t *testing.T) {
	t.Setenv("INHERITED", "leak")
	c := shell(t, `cat; echo "$A$INHERITED" >&2; echo "$PWD"; exit 3`)
	c.Env = append(c.Env, "A=first", "A=last\xff")
	c.Stdin = strings.NewReader("input\n")
	if out, code := output(t, c); out != "input\nlast\xff\n"+c.Dir+"\n" || code != 3 {
		t.Errorf("got %q, exit %d", out, code)
	}
}

func TestRunReportsASignalAsAShellDoes(t *testing.T) {
	if _, code := output(t, shell(t, "kill -TERM 0")); code != 143 {
		t.Errorf("exit %d, want 143", code)
	}
}

func TestRunFindsAProgramRelativeToDir(t *testing.T) {
	c := shell(t, "")
	if err := os.WriteFile(filepath.Join(c.Dir, "tool"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	output(t, proc.Command{Args: []string{"sh", "-c", `printf '#!/bin/sh\necho ran' >tool`}, Dir: c.Dir, Env: c.Env})
	c.Args = []string{"./tool"}
	if out, _ := output(t, c); out != "ran\n" {
		t.Errorf("got %q", out)
	}
	t.Chdir(c.Dir)
	if path, err := proc.LookPath("tool", []string{"PATH=.:"}); err == nil {
		t.Errorf("a relative PATH entry supplied %s", path)
	}
}

func TestRunSaysWhyItCannotStart(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "garbage"), []byte{0}, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, absent := range map[string]bool{"sh": true, "./absent": true, "./garbage": false} {
		_, err := proc.Run(t.Context(), proc.Command{Args: []string{name}, Dir: dir, Env: []string{"PATH=" + dir}})
		if _, code := fault.Of(err); code != "exec" || errors.Is(err, exec.ErrNotFound) != absent {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestStopIsGentle(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var out bytes.Buffer
	c := shell(t, `trap 'echo tidied; exit 7' TERM; sleep 300 & echo ready; wait`)
	c.Stdout = writerFunc(func(p []byte) { out.Write(p); cancel() })
	code, err := proc.Run(ctx, c)
	if !errors.Is(err, context.Canceled) || code != 7 || out.String() != "ready\ntidied\n" {
		t.Errorf("got %q, exit %d, %v", &out, code, err)
	}
}

func TestRunDoesNotWaitForInputThatNeverEnds(t *testing.T) {
	r, w := io.Pipe()
	t.Cleanup(func() { _ = w.Close() })
	c := shell(t, "echo done")
	c.Stdin = r
	if out, _ := output(t, c); out != "done\n" {
		t.Errorf("got %q", out)
	}
}
