package cli

import "github.com/spf13/cobra"

func (s *session) thinkingCommands() []*cobra.Command { return nil }
