package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
)

func (s *session) newSkills() *cobra.Command {
	list := func(*cobra.Command, []string) { s.listSkills() }
	var opts skillOptions
	cmd := &cobra.Command{Use: "skills", Short: "List, run or install the eight skills", Args: cobra.NoArgs, Run: list}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the skills", Args: cobra.NoArgs, Run: list},
		opts.bind(&cobra.Command{
			Use:     "run SKILL [TEXT] [@project]",
			Short:   "Run any skill",
			Long:    "Run any skill.\n\n" + skillHelp,
			Example: `  dojo skills run context-ingestion "plan the migration" --file notes.md --file schema.sql`,
			Args:    cobra.MinimumNArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				return s.runSkill(cmd.Context(), args[0], args[1:], opts)
			},
		}),
		s.newSkillsInstall(),
	)
	return cmd
}

func (s *session) listSkills() {
	all := skill.All()
	s.show(map[string][]skill.Skill{"skills": all}, func(p *printer) {
		for _, one := range all {
			p.linef("%s  %s", p.paint(strong, one.Name), p.paint(quiet, "dojo "+cmp.Or(one.Command, "skills run "+one.Name)))
			p.linef("  %s", one.Purpose())
		}
		p.next("dojo skills install claude")
	})
}

type installOptions struct {
	dir         string
	here, force bool
}

func (s *session) newSkillsInstall() *cobra.Command {
	var opts installOptions
	cmd := &cobra.Command{
		Use:   "install [claude|codex|gemini]...",
		Short: "Put the skills where an agent CLI looks for them",
		Long: `Write each skill's SKILL.md into an agent CLI's folder of skills: yours, or with
--here the repository's. A file that you have edited, or that dojo did not write, is kept.`,
		ValidArgs: []string{"claude", "codex", "gemini"},
		RunE:      func(cmd *cobra.Command, clis []string) error { return s.installSkills(cmd.Context(), clis, opts) },
	}
	cmd.Flags().BoolVar(&opts.here, "here", false, "install in this repository, for everyone who clones it")
	cmd.Flags().StringVar(&opts.dir, "dir", "", "install in `DIR`, for any other program")
	cmd.Flags().BoolVar(&opts.force, "force", false, "replace files that were edited")
	cmd.MarkFlagsMutuallyExclusive("here", "dir")
	return cmd
}

func (s *session) skillFolders(ctx context.Context, clis []string, opts installOptions) (dirs []string, _ error) {
	var root string
	switch {
	case opts.here:
		repo, err := s.app.Repository(ctx)
		if err != nil {
			return nil, err
		}
		root = repo.Git.Root
	case opts.dir != "":
		dirs = append(dirs, s.absolute(opts.dir))
	}
	for _, cli := range clis {
		dir, err := skill.Folder(cli, root, s.app.Env)
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, dir)
	}
	if len(dirs) == 0 {
		return nil, fault.Input("usage", "say where the skills go: `dojo skills install claude`, codex or gemini, or --dir DIR")
	}
	return dirs, nil
}

func (s *session) installSkills(ctx context.Context, clis []string, opts installOptions) error {
	dirs, err := s.skillFolders(ctx, clis, opts)
	if err != nil {
		return err
	}
	var done []skill.Installation
	for _, dir := range dirs {
		one, err := skill.Install(dir, opts.force)
		if err != nil {
			return err
		}
		done = append(done, one)
	}
	s.show(map[string][]skill.Installation{"folders": done}, func(p *printer) {
		for _, one := range done {
			p.linef("Installed %s in %s.", display.Count(len(one.Installed), "skill"), one.Dir)
			p.keptSkills(one.Kept)
		}
		p.next("dojo status")
	})
	return nil
}

// keptSkills names the skills that were not replaced, since the user has edited them.
func (p *printer) keptSkills(names []string) {
	if len(names) > 0 {
		p.linef("%s %s. To replace, add --force.", p.paint(caution, "Kept your own"), strings.Join(names, ", "))
	}
}
