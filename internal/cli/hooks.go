package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/source/hooks"
	"github.com/dojo/dojo/internal/source/trigger"
	"github.com/dojo/dojo/internal/sys/display"
)

func (s *session) newHooks() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hooks",
		Short: "Have git run dojo's checks at each commit",
		Long: `The pre-commit hook refuses a commit that introduces a defect, and nothing
else: not an old defect, a check that fails or a missing dojo. The post-commit
hook queues the findings of the commit. Hooks that you have go on working.`,
		Args: cobra.NoArgs,
		RunE: s.listCommands,
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "install",
		Short: "Add dojo to the pre-commit and post-commit hooks",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return s.installHooks(cmd.Context()) },
	}, &cobra.Command{
		Use:   "uninstall",
		Short: "Put the hooks back as they were",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return s.uninstallHooks(cmd.Context()) },
	}, &cobra.Command{
		Use:       "run pre-commit|post-commit",
		Short:     "Do what a hook does, for hook managers to call",
		ValidArgs: []string{hooks.PreCommit, hooks.PostCommit},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE:      func(cmd *cobra.Command, args []string) error { return s.runHook(cmd.Context(), args[0]) },
	})
	return cmd
}

type hookPaths struct {
	Hooks []string `json:"hooks"`
}

func (s *session) hooksFolder(ctx context.Context) (hooks.Folder, error) {
	repo, err := s.app.Repository(ctx)
	if err != nil {
		return hooks.Folder{}, err
	}
	return hooks.Find(ctx, repo.Git)
}

func (s *session) installHooks(ctx context.Context) error {
	folder, err := s.hooksFolder(ctx)
	if err != nil {
		return err
	}
	program, _ := os.Executable() // without it, the hooks rely on their PATH
	installed, err := folder.Install(program)
	if err != nil {
		return err
	}
	if folder.Shared {
		s.warn(folder.Path + " is outside this repository, so dojo runs in every repository that takes its hooks from there")
	}
	s.show(hookPaths{installed}, func(p *printer) {
		for _, path := range installed {
			p.linef("%s calls dojo.", path)
		}
		if folder.InTree {
			p.linef("These are in your working tree. If you commit them, they block nobody who lacks dojo.")
		}
		p.next("git commit")
	})
	return nil
}

func (s *session) uninstallHooks(ctx context.Context) error {
	folder, err := s.hooksFolder(ctx)
	if err != nil {
		return err
	}
	restored, err := folder.Uninstall()
	if err != nil {
		return err
	}
	s.show(hookPaths{restored}, func(p *printer) {
		p.linef("Took dojo out of %s in %s.", display.Count(len(restored), "hook"), folder.Path)
		p.next("dojo check --staged")
	})
	return nil
}

// runHook fails only for a commit that introduces a defect. Any other problem is a warning.
func (s *session) runHook(ctx context.Context, hook string) error {
	event := trigger.Event{Trigger: check.Trigger{Name: check.PostCommit}}
	if hook == hooks.PreCommit {
		event.Name = check.PreCommit
	}
	var result trigger.Result
	repo, err := s.app.Repository(ctx)
	if err == nil {
		result, err = repo.Hook().Fire(ctx, event)
	}
	if err != nil {
		s.warn("dojo's " + hook + " hook: " + err.Error())
		return context.Cause(ctx)
	}
	if result.Fault != nil {
		s.warn(result.Fault.Error())
	}
	defects := result.Count(check.Defect)
	refused := hook == hooks.PreCommit && defects > 0
	s.show(result, func(p *printer) {
		if refused {
			p.findings(result.Report, false)
			p.linef("dojo: this commit introduces %s. Fix and stage again, or use `git commit --no-verify`.",
				display.Count(defects, "defect"))
		} else if len(result.Tasks) > 0 {
			p.linef("dojo queued %s, which `dojo work` runs.", display.Count(len(result.Tasks), "task"))
		}
	})
	if refused {
		return errNo
	}
	return nil
}
