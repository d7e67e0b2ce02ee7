package cli

import "github.com/spf13/cobra"

func (s *session) projectCommands() []*cobra.Command { return nil }
