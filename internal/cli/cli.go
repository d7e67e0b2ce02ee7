// Package cli is the command line: it parses, calls and renders. One file
// holds each command, and no rule of the product lives here.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/trace"
)

// The exit codes.
const (
	exitNo          = 1
	exitInput       = 2
	exitOutside     = 3
	exitInterrupted = 130
)

// errNo makes a command exit with 1 and no further message, since its printed results already say why.
var errNo = &fault.Error{Class: fault.ClassRefused, Code: "no", Err: errors.New("the answer is no")}

// Main runs dojo with the process's arguments, environment and streams, and returns its exit code.
func Main() int {
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// With a handler, a closed pipe fails the write instead of ending dojo in mid-task.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		<-signals
		interrupt()
		<-signals
		os.Exit(exitInterrupted) // the keepers end what was running, and the next command tidies up
	}()
	return run(ctx, os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr)
}

// A session is what the commands of one invocation share.
type session struct {
	app *app.App
	in  io.Reader
	// out takes results, and err warnings and questions.
	out, err *printer

	dir  string
	json bool
	// running means that the command line was parsed and the command began.
	running bool
	// printed means that results were shown.
	printed bool
}

func run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := &session{in: stdin}
	s.out, s.err = newPrinters(stdout, stderr, env)
	s.app = &app.App{Env: env, Now: time.Now, Warn: s.warn, Tools: serveAgent}
	root := s.newRoot()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	s.addBuiltins(root)
	traced, flush := trace.Export(ctx, s.warn)
	defer flush()
	tellWait := func(text string) { s.err.linef("%s...", text) }
	cmd, err := root.ExecuteContextC(workspace.TellWaits(traced, tellWait))
	if err != nil && !s.running {
		s.json = slices.Contains(args, "--json") // parsing may have stopped before that flag
		err = fault.Input("usage", "%w\nRun `%s --help` for usage", explainUsage(cmd, err), cmd.CommandPath())
	}
	err = s.app.WithSurvivors(ctx, err)
	if closeErr := s.app.Close(ctx); closeErr != nil {
		s.warn(closeErr.Error())
	}
	return s.exit(ctx, err)
}

func (s *session) newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "dojo",
		Short: "Turn a repository's problems into verified commits",
		Long: `dojo checks a repository, has its problems fixed in worktrees of its own, and
proves each fix before you see it. It never takes an agent's word.

With no command, it shows the status and the next step.`,
		Example: `  dojo work        fix what can be fixed, and leave the commits for review
  dojo review      read them
  dojo accept --all`,
		SilenceErrors: true,
		SilenceUsage:  true,
		Version:       version(),
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			s.running = true
			s.app.Dir, err = filepath.Abs(s.dir)
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return s.status(cmd.Context()) },
	}
	root.PersistentFlags().StringVarP(&s.dir, "directory", "C", ".", "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&s.json, "json", false, "print one JSON object")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Repository",
		s.newCheck(), s.newWork(), s.newReview(), s.newAccept(), s.newReject(),
		s.newVerify(), s.newTask(), s.newAgents(), s.newStatus())
	group("Thinking", s.thinkingCommands()...)
	group("Projects", s.projectCommands()...)
	group("Running", append(s.triggerCommands(), s.newServe(), s.newWorker(), s.newMCP())...)
	group("Set-up", s.newSetup(), s.newTrust(), s.newDoctor(), s.newClean(), s.newDemo(), s.newVersion())
	root.SetCompletionCommandGroupID("Set-up")
	root.SetHelpCommandGroupID("Set-up")
	return root
}

// show prints a command's results: value with --json, and otherwise what human writes.
func (s *session) show(value any, human func(*printer)) {
	s.printed = true
	if s.json {
		s.out.json(value)
	} else {
		human(s.out)
	}
}

func (s *session) warn(text string) { s.err.linef("%s %s", s.err.paint(caution, "warning:"), text) }

// exit reports an error, and is the one place where errors become exit codes.
func (s *session) exit(ctx context.Context, err error) int {
	if err == nil {
		return 0
	}
	err = fault.WithRemedy(err)
	class, code := fault.Of(err)
	exits := map[fault.Class]int{fault.ClassRefused: exitNo, fault.ClassInput: exitInput, fault.ClassOutside: exitOutside}
	exit := exits[class]
	if ctx.Err() != nil {
		err = errors.New("interrupted")
		code, exit = "interrupted", exitInterrupted
	}
	type failure struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	}
	if s.json && !s.printed {
		s.out.json(map[string]failure{"error": {code, err.Error()}})
	}
	if !errors.Is(err, errNo) {
		s.err.linef("%s %s", s.err.paint(bad, "dojo:"), err)
	}
	return exit
}
