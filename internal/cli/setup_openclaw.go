package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/openclaw"
	"github.com/dojo/dojo/internal/sys/display"
)

type pluginOptions struct {
	dir   string
	force bool
}

func (s *session) newSetupOpenClaw() *cobra.Command {
	var opts pluginOptions
	cmd := &cobra.Command{
		Use:   "openclaw",
		Short: "Write the OpenClaw plugin, and say how to enable it",
		Long: `Write the plugin that gives OpenClaw the /dojo command, the project tools and the
eight skills, and print the steps that enable it. OpenClaw's own files are not touched.

Run it and its steps again after upgrading or moving dojo. A skill that you have edited is kept.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return s.setupOpenClaw(opts) },
	}
	cmd.Flags().StringVar(&opts.dir, "dir", "", "write the plugin in `DIR` (default: openclaw-plugin in dojo's data directory)")
	cmd.Flags().BoolVar(&opts.force, "force", false, "replace skills that were edited")
	return cmd
}

type pluginResult struct {
	Dir string `json:"dir"`
	// Steps are the commands that enable the plugin, and Share the one that gives it the terminal's projects.
	Steps []string `json:"steps"`
	Share string   `json:"share"`
	Kept  []string `json:"kept"`
}

func (s *session) setupOpenClaw(opts pluginOptions) error {
	data, err := s.app.DataDir()
	if err != nil {
		return err
	}
	dir := s.absolute(cmp.Or(opts.dir, filepath.Join(data, "openclaw-plugin")))
	program, _ := os.Executable() // without it, the plugin relies on the gateway's PATH
	skills, err := openclaw.Write(dir, program, opts.force)
	if err != nil {
		return err
	}
	const set = "openclaw config set plugins.entries." + openclaw.ID
	result := pluginResult{
		Dir: dir,
		Steps: []string{
			"openclaw plugins install " + shellWord(dir) + " --force --accept-capabilities",
			set + ".hooks.allowConversationAccess true",
		},
		Share: set + ".config.stateDir " + shellWord(data),
		Kept:  skills.Kept,
	}
	s.show(result, func(p *printer) {
		p.linef("Wrote the plugin and %s to %s.", display.Count(len(skills.Installed), "skill"), dir)
		p.keptSkills(skills.Kept)
		p.linef("\nInstall it, and let it tell the agent about your project:\n")
		p.block("  ", strong, strings.Join(result.Steps, "\n"))
		p.linef("\nIf you have the dojo-genesis plugin, disable it, since both answer /dojo.")
		p.linef("Chat keeps its projects in OpenClaw's state directory, and opens any which that plugin left there.")
		p.linef("If you would rather it used this terminal's projects:\n")
		p.block("  ", strong, result.Share)
		p.next("restart the gateway (openclaw gateway restart), and send /dojo help")
	})
	return nil
}

// newPluginCall is what the plugin runs, and is of no use to a person.
func (s *session) newPluginCall() *cobra.Command {
	return &cobra.Command{
		Use:    "plugin-call",
		Short:  "Answer one call of the OpenClaw plugin",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return openclaw.Answer(cmd.Context(), s.app, s.in, cmd.OutOrStdout())
		},
	}
}
