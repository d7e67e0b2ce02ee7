package cli

import (
	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/plan/chat"
	"github.com/dojo/dojo/internal/plan/project"
)

func (s *session) newChat() *cobra.Command {
	return &cobra.Command{
		Use:   "chat [MESSAGE]",
		Short: "Answer a chat's /dojo command in Markdown",
		Long: `Carry out a /dojo command as typed in a chat, and print the reply in Markdown.
MESSAGE is one argument, or comes on standard input. Chat starts no agent and
runs no command: a skill is left pending for the chat's own agent.`,
		Example: `  dojo chat "status @tide-tables"`,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			message, err := s.argumentOrInput(cmd.Context(), args, project.MaxText)
			if err != nil {
				return err
			}
			var reply chat.Reply
			router, err := s.app.Chat(cmd.Context(), nil)
			if err != nil {
				reply = chat.Failure(err)
			} else {
				reply, err = router.Route(cmd.Context(), string(message))
			}
			s.show(reply, func(p *printer) { p.block("", plain, reply.Text) })
			return err
		},
	}
}
