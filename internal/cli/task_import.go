package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/source"
	"github.com/dojo/dojo/internal/sys/display"
)

func (s *session) newTaskImport() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Import the tasks of spec-kit, OpenSpec, Task Master or beads",
		Long: `Add the open items of a task file as tasks, with their dependencies. Importing a
file again adds only its new items. Imported tasks wait until you name them, or
run dojo work --type REQUEST.`,
		Example: "  dojo task import specs/001-sign-in/tasks.md\n  dojo task import .beads/issues.jsonl",
		Args:    needsOne("the path of a task file"),
		RunE:    func(cmd *cobra.Command, args []string) error { return s.taskImport(cmd.Context(), args[0]) },
	}
}

func (s *session) taskImport(ctx context.Context, typed string) error {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	file, err := source.ReadTaskFile(repo.Git, s.app.Dir, typed, s.warn)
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
		p.linef("Added %s from %s. Left out %d already imported and %d finished.",
			display.Count(len(added), "task"), file.Format, len(file.Items)-len(added), file.Done)
		p.next("dojo work ID, or dojo work --type REQUEST")
	})
	return nil
}
