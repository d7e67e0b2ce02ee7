package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newTaskEdit() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edit ID [TITLE] [-]",
		Short: "Correct a task",
		Long: `Correct a task that is not running and has not landed. What you leave out stays
as it is, and an empty value clears it.

A completed or proposed task goes back to the queue with its work, to be judged
on the new terms. A failed or blocked one stays so until you retry it.`,
		Example: `  dojo task edit 3fa9 --body "It happens only in euros" --accept ""`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give a task's id")
			}
			return atMostATitle(args[1:])
		},
	}
	f := addRequestFlags(cmd)
	f.set.StringVar(&f.Title, "title", "", "the new `TITLE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && !slices.ContainsFunc(requestFlagNames(), f.set.Changed) {
			return fault.Input("usage", "say what to change, with a new title or one of the flags of `dojo task add`")
		}
		if err := s.readRequest(cmd.Context(), f, args[1:]); err != nil {
			return err
		}
		f.Paths = slices.DeleteFunc(f.Paths, func(pattern string) bool { return pattern == "" })
		edit := func(q *work.Queue) (task.Task, error) { return s.editTask(cmd.Context(), q, args[0], f) }
		return s.writeTask(cmd.Context(), f, edit)
	}
	return cmd
}

func (s *session) editTask(ctx context.Context, q *work.Queue, id string, f *requestFlags) (task.Task, error) {
	keptTitle := false
	t, err := q.Edit(ctx, id, func(req *work.Request) {
		keptTitle = f.dropsIssue(*req) && f.Title == ""
		f.applyTo(req)
	})
	if err == nil && keptTitle {
		s.warn("the issue's text is dropped, and the title now counts as your own words: read it, or change it with --title")
	}
	return t, err
}

// dropsIssue reports whether the command line parts a request from its issue.
func (f *requestFlags) dropsIssue(req work.Request) bool {
	return req.Issue != nil && f.set.Changed("issue") && f.issue == ""
}

func requestFlagNames() []string {
	return []string{"title", "kind", "body", "file", "issue", "accept", "path", "after", "allow-test-changes"}
}

// applyTo changes the fields of a request that the command line gave.
func (f *requestFlags) applyTo(req *work.Request) {
	if f.Title != "" || f.set.Changed("title") {
		req.Title = f.Title
	}
	// The issue is what marks the body as a stranger's, so the body cannot outlast it.
	if f.file != "" || f.issue != "" || f.set.Changed("body") || f.dropsIssue(*req) {
		req.Body = f.Body
	}
	if f.set.Changed("issue") {
		req.Issue = f.Issue
	}
	if f.set.Changed("kind") {
		req.Kind = f.Kind
	}
	if f.set.Changed("accept") {
		req.Acceptance = f.Acceptance
	}
	if f.set.Changed("path") {
		req.Paths = f.Paths
	}
	if f.set.Changed("after") {
		req.After = f.After
	}
	if f.set.Changed("allow-test-changes") {
		req.AllowTestChanges = f.AllowTestChanges
	}
}
