package cli

import "github.com/spf13/cobra"

func (s *session) triggerCommands() []*cobra.Command { return nil }
