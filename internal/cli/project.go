package cli

import "github.com/spf13/cobra"

func (s *session) projectCommands() []*cobra.Command {
	return []*cobra.Command{
		s.newInit(), s.newSwitch(), s.newList(), s.newArchive(),
		s.newSkill("scout", "Compare the routes through a question", `  dojo scout "bundle the tide data, or fetch it?"`),
		s.newSkill("spec", "Write a specification", `  dojo spec "v0.1: predictions for one station"
  dojo spec --revise "drop the map"`),
		s.newSkill("tracks", "Split the specification into parallel tracks", `  dojo tracks
  dojo tracks --revise "make the parser a track of its own"`),
		s.newCommission(),
		s.newSkill("retro", "Look back over the record, and keep the lessons", "  dojo retro @tide-tables"),
		s.newSkills(), s.newTool(), s.newChat(), s.newPluginCall(),
	}
}
