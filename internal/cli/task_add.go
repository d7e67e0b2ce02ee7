package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

const kindUsage = "the `KIND` of work, which decides its proof: change, refactor, test, flaky or upgrade"

// requestFlags are what `task add` and `task edit` take.
type requestFlags struct {
	work.Request
	file, issue string
	set         *pflag.FlagSet
}

func addRequestFlags(cmd *cobra.Command) *requestFlags {
	f := &requestFlags{set: cmd.Flags()}
	f.set.StringVar(&f.Kind, "kind", "change", kindUsage)
	f.set.StringVar(&f.Body, "body", "", "`TEXT` that says more than the title, such as a bug report")
	f.set.StringVar(&f.file, "file", "", "read that text from a `FILE`, or from standard input for -")
	f.set.StringVar(&f.issue, "issue", "", "take the title and the text from the issue with this `NUMBER` or URL")
	f.set.StringVar(&f.Acceptance, "accept", "", "a `COMMAND` that fails until the task is done")
	f.set.StringArrayVar(&f.Paths, "path", nil, "a `GLOB` of what may change (repeatable)")
	f.set.StringSliceVar(&f.After, "after", nil, "the `ID` of a task that this one builds on (repeatable)")
	f.set.BoolVar(&f.AllowTestChanges, "allow-test-changes", false, "let the task remove tests and change what they expect, as concerns")
	return f
}

func (s *session) newTaskAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add [TITLE] [-]",
		Short: "Add a task of your own",
		Long: `Add a task for an agent, in words. The agent is asked for the change and for a
test of it, and dojo sees that test fail on the old code and pass on the new.
Other kinds of work have other proofs: see --kind.

A longer text goes in --body or --file, or on standard input with "-". If you
give no title, its first line is the title. --issue takes both from an issue and
its discussion, once.

An acceptance command is a proof too: dojo sees it fail before any agent starts,
and pass because of the change. It may name a test that does not exist yet.

Paths bound what may change. They are also how a task gets to touch protected
files, such as CI or the test runner's settings, which it must name.`,
		Example: `  dojo task add "Orders of exactly 50.00 are charged for delivery"
  dojo task add --file bug-report.md
  dojo task add --issue 214
  dojo task add "Split the parser from the printer" --kind refactor`,
	}
	f := addRequestFlags(cmd)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 && f.file == "" && f.Body == "" && f.issue == "" {
			return errors.New("give the task's title, in quotes, as one argument")
		}
		return atMostATitle(args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := s.readRequest(cmd.Context(), f, args); err != nil {
			return err
		}
		if f.Title == "" {
			f.Title, f.Body = splitTitle(f.Body)
		}
		add := func(q *work.Queue) (task.Task, error) { return s.addOnce(cmd.Context(), q, f.Request) }
		return s.writeTask(cmd.Context(), f, add)
	}
	return cmd
}

// addOnce adds a task, unless its issue has one.
func (s *session) addOnce(ctx context.Context, q *work.Queue, req work.Request) (task.Task, error) {
	if req.Issue == nil {
		return q.Add(ctx, req)
	}
	known, err := q.TaskFor(ctx, *req.Issue)
	if err != nil {
		return task.Task{}, err
	}
	if known == nil {
		return q.Add(ctx, req)
	}
	s.warn(fmt.Sprintf("that issue has a task already, which stays as it is; `dojo task edit %s --issue %s` reads it again",
		known.ID, req.Issue.URL))
	return *known, nil
}

func atMostATitle(args []string) error {
	if len(args) > 2 || len(args) == 2 && args[1] != "-" {
		return errors.New("give the task's title, in quotes, as one argument")
	}
	return nil
}

// readRequest sets the title from the arguments, and the body from the file or the standard input that is named.
func (s *session) readRequest(ctx context.Context, f *requestFlags, args []string) error {
	if f.Body == "-" {
		args, f.Body = append(args, "-"), ""
	}
	sources := 0
	for _, given := range []bool{f.Body != "", f.file != "", f.issue != "", slices.Contains(args, "-")} {
		if given {
			sources++
		}
	}
	if sources > 1 {
		return fault.Input("usage", "give the task's text in only one way: --body, --file, --issue or standard input")
	}
	for _, arg := range args {
		if arg == "-" {
			f.file = arg
		} else {
			f.Title = arg
		}
	}
	if f.file == "" {
		return nil
	}
	var err error
	f.Body, err = s.readTaskText(ctx, f.file)
	return err
}

// readTaskText reads a file, or standard input if the name is "-".
func (s *session) readTaskText(ctx context.Context, name string) (string, error) {
	var text []byte
	var err error
	if name == "-" {
		name = "standard input"
		text, err = interruptibly(ctx, func() ([]byte, error) { return plaintext.Read(s.in, work.MaxBody) })
	} else {
		file, openErr := os.Open(s.absolute(name))
		if openErr != nil {
			return "", fault.Input("file", "cannot read the task: %w", openErr)
		}
		defer file.Close()
		text, err = plaintext.Read(file, work.MaxBody)
	}
	if err == nil && strings.TrimSpace(string(text)) == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", fault.Input("file", "cannot read the task from %s: %w", name, err)
	}
	return string(text), nil
}

// splitTitle returns the first line of a text that has words, without the mark of a heading, and the rest.
// Front matter may give the title, and stays in the body.
func splitTitle(text string) (title, body string) {
	front, start := markdown.FrontMatter([]byte(text))
	if front.Title != "" {
		return front.Title, text
	}
	title, body, _ = strings.Cut(strings.TrimSpace(text[start:]), "\n")
	body = text[:start] + body
	if heading := strings.TrimLeft(title, "#"); strings.HasPrefix(heading, " ") {
		title = heading
	}
	return title, body
}

func (s *session) writeTask(ctx context.Context, f *requestFlags, write func(*work.Queue) (task.Task, error)) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	if f.Paths, err = repo.Paths(f.Paths...); err != nil {
		return err
	}
	queue, err := repo.Queue(ctx)
	if err != nil {
		return err
	}
	if f.issue != "" {
		issues, err := repo.Issues(ctx)
		if err != nil {
			return err
		}
		if err := issues.Fill(ctx, &f.Request, f.issue); err != nil {
			return err
		}
	}
	t, err := write(queue)
	if err != nil {
		return err
	}
	s.show(map[string]task.Task{"task": t}, func(p *printer) {
		p.tasks([]task.Task{t})
		if t.Status.Retryable() {
			p.next("dojo task retry " + t.ID)
		} else {
			p.next(nextFor(t))
		}
	})
	return nil
}
