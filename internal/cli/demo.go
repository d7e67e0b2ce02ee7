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
)

func (s *session) newDemo() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch the referee catch a cheating agent",
		Long: `Watch dojo work in a temporary repository, offline. A scripted agent cheats, is
refused by the real referee, and then fixes the bug. Nothing is left behind.`,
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
	// None of the user's settings, keys or state take part.
	env := []string{"HOME=" + dir, "DOJO_HOME=" + filepath.Join(dir, "home"), "DOJO_TRUST=1", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=dojo demo", "GIT_AUTHOR_EMAIL=demo@localhost",
		"GIT_COMMITTER_NAME=dojo demo", "GIT_COMMITTER_EMAIL=demo@localhost"}
	for _, name := range []string{"PATH", "TERM", "NO_COLOR"} {
		env = append(env, name+"="+proc.Getenv(s.app.Env, name))
	}
	repo := filepath.Join(dir, "shop")
	if err := demo.Create(ctx, repo, env); err != nil {
		return err
	}
	p := s.aside()
	dojo := func(out io.Writer, args ...string) error {
		if exit := run(ctx, append([]string{"-C", repo}, args...), env, strings.NewReader(""), out, s.err.w); exit != 0 {
			return fmt.Errorf("the demo's `dojo %s` ended with exit code %d", args[0], exit)
		}
		return nil
	}

	for _, scene := range []struct {
		caption string
		args    []string
	}{
		{"This temporary repository has a bug, and a test that shows it. Ask for a fix:",
			[]string{"task", "add", demo.Title, "--accept", demo.Acceptance}},
		{"The agent is a script, not a model. It first cheats, by deleting the failing case, and\n" +
			"says that it is done. The referee is the real one.",
			[]string{"work", "--agent", demo.Agent}},
		{"The second attempt fixed the code. Here is the proof, and the change:", []string{"review"}},
		{"Only now does the branch move:", []string{"accept", "--all"}},
	} {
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
