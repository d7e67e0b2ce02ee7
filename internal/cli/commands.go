package cli

import "github.com/spf13/cobra"

// Commands returns the tree of commands for the manual to describe. They are not fit to run.
func Commands() *cobra.Command {
	root := new(session).newRoot()
	root.InitDefaultCompletionCmd()
	return root
}
