package cli

import (
	"github.com/spf13/cobra"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			repo, err := s.app.Repository(cmd.Context())
			if err != nil {
				return err
			}
			file, added, err := repo.Import(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			s.show(taskList{added}, func(p *printer) {
				p.tasks(added)
				p.linef("Added %s from %s. Left out %d already imported and %d finished.",
					count(len(added), "task"), file.Format, len(file.Items)-len(added), file.Done)
				p.next("dojo work ID, or dojo work --type REQUEST")
			})
			return nil
		},
	}
}
