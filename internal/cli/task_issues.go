package cli

import (
	"context"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/source/issues"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"

	"github.com/spf13/cobra"
)

// issueFlags are what `task import` takes for issues.
type issueFlags struct {
	wanted, once bool
	labels       []string
}

func addIssueFlags(cmd *cobra.Command) *issueFlags {
	f := &issueFlags{}
	cmd.Flags().BoolVar(&f.wanted, "issues", false, "import the open issues with a label, in place of a file")
	cmd.Flags().StringArrayVar(&f.labels, "label", nil, "with --issues, the label's `NAME` (repeatable)")
	cmd.Flags().BoolVar(&f.once, "once", false, "with --issues, keep dojo watch from taking that label's later issues")
	return f
}

func (f *issueFlags) given() bool { return f.wanted || f.once || len(f.labels) > 0 }

func checkLabels(labels []string) error {
	for _, label := range labels {
		if err := issues.CheckLabel(label); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) taskImportIssues(ctx context.Context, f *issueFlags) error {
	if !f.wanted || len(f.labels) == 0 {
		return fault.Input("usage", "to import issues, give both --issues and --label NAME: the label is how a maintainer vouches for one")
	}
	if err := checkLabels(f.labels); err != nil {
		return err
	}
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return err
	}
	imported, err := importIssues(ctx, repo, f.labels)
	if err != nil && len(imported.Added) == 0 {
		return err
	}
	for _, label := range f.labels {
		if err := repo.Labels().Set(label, !f.once); err != nil {
			return err
		}
	}
	s.show(taskList{imported.Added}, func(p *printer) {
		p.tasks(imported.Added)
		p.linef("Added %s. Left out %d already imported and %d that nobody with write access labelled.",
			display.Count(len(imported.Added), "task"), imported.Known, imported.Unvouched)
		if !f.once {
			p.linef("`dojo watch` takes the issues that get this label later, until you import it with --once.")
		}
		p.next("dojo work")
	})
	return err
}

// importIssues imports the issues of each label. With no label, it does not contact the forge.
func importIssues(ctx context.Context, repo *app.Repository, labels []string) (all issues.Imported, _ error) {
	all.Added = []task.Task{}
	if len(labels) == 0 {
		return all, nil
	}
	service, err := repo.Issues(ctx)
	if err != nil {
		return all, err
	}
	for _, label := range labels {
		one, err := service.Import(ctx, label)
		all.Added = append(all.Added, one.Added...)
		all.Known += one.Known
		all.Unvouched += one.Unvouched
		if err != nil {
			return all, err
		}
	}
	return all, nil
}
