package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/cli/demo"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

func (s *session) newDemo() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch a bug report become a proven fix",
		Long: `Watch dojo work in a temporary repository, offline. A scripted agent only claims
to have fixed a bug, is sent back by the real referee, and then fixes it with a
test that proves it. Its fix of a second bug passes its own test, fails an exam
that it has not seen, and is mended. Nothing is left behind.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.demo(cmd.Context()) },
	}
}

func (s *session) demo(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "dojo-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	env := demoEnv(dir, s.app.Env)
	repo := filepath.Join(dir, "shop")
	if err := demo.Create(ctx, repo, env); err != nil {
		return err
	}
	p := s.aside()
	if proc.Confinement().Mechanism == sandbox.None {
		if err := demo.AllowUnconfined(proc.Getenv(env, "DOJO_HOME")); err != nil {
			return err
		}
		p.block("", caution, "This machine has no sandbox. The demo's own scripts need none, but a real agent\n"+
			"would run here only if you allowed it. `dojo doctor` says more.")
		p.blank()
	}
	dojo := func(out io.Writer, args ...string) error {
		if exit := run(ctx, append([]string{"-C", repo}, args...), env, strings.NewReader(""), out, s.err.w); exit != 0 {
			return fmt.Errorf("the demo's `dojo %s` ended with exit code %d", args[0], exit)
		}
		return nil
	}

	for _, scene := range demoScenes() {
		p.block("", caution, scene.caption)
		p.linef("\n%s", p.paint(strong, "$ dojo "+commandLine(scene.args)))
		if err := dojo(p.w, scene.args...); err != nil {
			return err
		}
		p.blank()
	}

	var listed bytes.Buffer
	var result taskList
	if err := dojo(&listed, "task", "list", "--json"); err != nil {
		return err
	}
	if err := json.Unmarshal(listed.Bytes(), &result); err != nil {
		return err
	}
	s.show(result, func(p *printer) {
		p.block("", caution, "That is the demo, and its repository is gone.")
		p.next("dojo work, in a repository of your own")
	})
	return nil
}

// demoEnv returns an environment with none of the user's settings, keys or state.
func demoEnv(dir string, userEnv []string) []string {
	env := []string{
		"HOME=" + dir, "DOJO_HOME=" + filepath.Join(dir, "home"), "DOJO_TRUST=1", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=dojo demo", "GIT_AUTHOR_EMAIL=demo@localhost",
		"GIT_COMMITTER_NAME=dojo demo", "GIT_COMMITTER_EMAIL=demo@localhost",
	}
	for _, name := range []string{"PATH", "TERM", "NO_COLOR"} {
		env = append(env, name+"="+proc.Getenv(userEnv, name))
	}
	return env
}

// A demoScene is a command of the demo, and the words that introduce it.
type demoScene struct {
	caption string
	args    []string
}

func demoScenes() []demoScene {
	return []demoScene{
		{"This temporary repository has a bug that its tests miss. Describe it in words:",
			[]string{"task", "add", demo.FirstTitle}},
		{"The agent is a script, not a model. It first adds only a comment, and says that\n" +
			"it is done and all tests pass. The referee is the real one.",
			[]string{"work", "--agent", demo.Agent}},
		{"The second attempt fixed the code and added a test. Here is the proof, and the change:", []string{"review"}},
		{"Only what is proven lands unread:", []string{"accept", "--all"}},
		{"A fix can also fit its own test and no more. Here is a second bug:", []string{"task", "add", demo.SecondTitle}},
		{"The agent mends only the coupon in the report, and its test passes. Meanwhile a\n" +
			"second script writes an exam from the request alone. Neither sees the other's work.",
			[]string{"work", "--agent", demo.Agent, "--examiner", demo.Examiner}},
		{"Shown one failing test, the agent mended the cause. Now it passes the hidden ones too:", []string{"review"}},
	}
}

func commandLine(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if strings.Contains(arg, " ") {
			words[i] = strconv.Quote(arg)
		}
	}
	return strings.Join(words, " ")
}
