package dojo_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/dojo/dojo"
)

// This example finds a link to a file that has moved, has it fixed, reads the receipt and lands the change.
func Example() {
	ctx := context.Background()
	dir, env := sample()
	defer os.RemoveAll(filepath.Dir(dir))

	repo, err := dojo.Open(ctx, dir, dojo.Options{Agent: "none", Env: env})
	check(err)
	report, err := repo.Check(ctx, "README.md")
	check(err)
	task, err := repo.Fix(ctx, report.Findings[0])
	check(err)
	fmt.Println(task.Title)
	for _, gate := range task.Receipt.Gates {
		fmt.Println(gate.Result, gate.Name)
	}
	check(repo.Accept(ctx, task.ID))

	readme, err := os.ReadFile(filepath.Join(dir, "README.md"))
	check(err)
	fmt.Print(string(readme))
	// Output:
	// Fix dead links in README.md
	// pass change
	// pass scope
	// pass resolved
	// pass regressions
	// pass tamper
	// skip acceptance
	// skip commands
	// pass proof
	// skip exam
	// See the [guide](docs/guide.md).
}

func ExampleRepository_Run() {
	ctx := context.Background()
	dir, env := sample()
	defer os.RemoveAll(filepath.Dir(dir))

	// The sample's settings define this agent. A real one is "claude", "codex" or "gemini".
	repo, err := dojo.Open(ctx, dir, dojo.Options{Agent: "script", Env: env})
	check(err)
	task, err := repo.Run(ctx, dojo.Request{Title: "Add a VERSION file", Acceptance: "test -s VERSION", Paths: []string{"VERSION"}})
	if errors.Is(err, dojo.ErrRefused) {
		fmt.Println("not verified:", task.Reason)
		return
	}
	check(err)
	fmt.Println(task.Status, task.Receipt.Passed, task.Receipt.Doubts)
	// Output: completed true [it changes code and was not tested]
}

func ExampleRule() {
	ctx := context.Background()
	dir, env := sample()
	defer os.RemoveAll(filepath.Dir(dir))

	insecure := dojo.Rule{
		Type: "PLAIN_HTTP",
		Check: func(_ context.Context, files fs.FS) (found []dojo.Finding, _ error) {
			pages, err := fs.Glob(files, "docs/*.md")
			for _, page := range pages {
				text, err := fs.ReadFile(files, page)
				if err != nil {
					return nil, err
				}
				if bytes.Contains(text, []byte("http://")) {
					found = append(found, dojo.Finding{Path: page, Message: "a link is not encrypted"})
				}
			}
			return found, err
		},
		Fix: func(_ context.Context, _ string, text []byte) ([]byte, error) {
			return bytes.ReplaceAll(text, []byte("http://"), []byte("https://")), nil
		},
	}
	repo, err := dojo.Open(ctx, dir, dojo.Options{Agent: "none", Env: env, Rules: []dojo.Rule{insecure}})
	check(err)
	task, err := repo.Fix(ctx, dojo.Finding{Type: "PLAIN_HTTP", Path: "docs/guide.md"})
	check(err)
	fmt.Println(task.Title+":", task.Status)
	// Output: Fix PLAIN_HTTP in docs/guide.md: completed
}

func ExampleError() {
	_, err := dojo.Open(context.Background(), "/", dojo.Options{})
	if e, ok := errors.AsType[*dojo.Error](err); ok {
		fmt.Println(e.Code, errors.Is(err, dojo.ErrInput))
	}
	// Output: repository true
}

func ExampleSelectMode() {
	fmt.Println(dojo.SelectMode(dojo.Packet{}, "I have too many ideas"))
	// Output: Gardener you said “too many ideas”
}

func ExampleThink() {
	ctx := context.Background()
	dir, env := sample()
	defer os.RemoveAll(filepath.Dir(dir))
	opts := dojo.Options{Agent: "none", Env: env} // no model, so the replies are worksheets

	first, err := dojo.Think(ctx, dojo.Query{Message: "A product or consulting: what are my options?"}, opts)
	check(err)
	second, err := dojo.Think(ctx, dojo.Query{Packet: first.Packet, Decision: "Build the product"}, opts)
	check(err)
	fmt.Println(first.Mode, first.Source)
	fmt.Println(second.Mode, "because", second.ModeReason)
	// Output:
	// Scout offline
	// Implementation because there is a decision with no plan yet
}

// sample makes a repository in which a page has moved, and an environment that is apart from the user's.
func sample() (dir string, env []string) {
	home, err := os.MkdirTemp("", "dojo-example")
	check(err)
	env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "DOJO_HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
	script := exec.CommandContext(context.Background(), "sh", "-ec", `
		printf '[agents.script]\ncommand = ["sh", "-c", "echo 1.0 >VERSION"]\n' >config.toml
		git config --global user.name Example && git config --global user.email example@example.com
		git init -q repo && cd repo
		echo 'See the [guide](guide.md).' >README.md
		echo 'Start at http://example.com.' >guide.md
		git add . && git commit -qm 'Add a guide'
		mkdir docs && git mv guide.md docs && git commit -qm 'Move the guide'`)
	script.Dir, script.Env = home, env
	check(script.Run())
	return filepath.Join(home, "repo"), env
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
