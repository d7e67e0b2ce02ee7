package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/source"
	"github.com/dojo/dojo/internal/sys/display"
)

func (s *session) newTaskImport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE | --issues --label NAME",
		Short: "Import labelled issues, or the tasks of spec-kit, OpenSpec, Task Master or beads",
		Long: `Add the open items of a task file as tasks, with their dependencies. Importing a
file again adds only its new items. Imported tasks wait until you name them, or
run dojo work --type REQUEST.

With --issues, add a task for each open issue that someone with write access has
given the label, once. These run with the next dojo work.`,
		Example: "  dojo task import specs/001-sign-in/tasks.md\n" +
			"  bd export >beads.jsonl && dojo task import beads.jsonl\n" +
			"  dojo task import --issues --label dojo",
	}
	issues := addIssueFlags(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if issues.given() {
			return cobra.NoArgs(cmd, args)
		}
		return needsOne("the path of a task file")(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if issues.given() {
			return s.taskImportIssues(cmd.Context(), issues)
		}
		return s.taskImport(cmd.Context(), args[0])
	}
	return cmd
}

func (s *session) taskImport(ctx context.Context, typed string) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	file, err := source.ReadTaskFile(repo.Git, s.app.Dir, typed, s.app.Now(), s.warn)
	if err != nil {
		return err
	}
	queue, err := repo.Queue(ctx)
	if err != nil {
		return err
	}
	added, err := file.Import(ctx, queue)
	if err != nil {
		return err
	}
	s.show(taskList{added}, func(p *printer) {
		p.tasks(added)
		p.linef("Added %s, in the format of %s. Left out %d already imported and %d finished.",
			display.Count(len(added), "task"), file.Format, len(file.Items)-len(added), file.Done)
		p.next("dojo work ID, or dojo work --type REQUEST")
	})
	return nil
}
