package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

func (s *session) thinkingCommands() []*cobra.Command {
	return []*cobra.Command{s.newThink(), s.newAsk(), s.newSession()}
}

// threadOptions say which session a turn belongs to, and who answers it.
type threadOptions struct {
	id, agent      string
	resume, noSave bool
}

func (o *threadOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.id, "session", "", "go on with the session whose id is or begins with `ID`")
	cmd.Flags().BoolVarP(&o.resume, "continue", "c", false, "go on with the latest session")
	cmd.Flags().BoolVar(&o.noSave, "no-save", false, "write nothing to disk")
	cmd.Flags().StringVar(&o.agent, "agent", "", "use the agent CLI `NAME` as the model")
	cmd.MarkFlagsMutuallyExclusive("session", "continue")
}

func (s *session) newThink() *cobra.Command {
	var opts threadOptions
	var req think.Request
	cmd := &cobra.Command{
		Use:   "think [MESSAGE]",
		Short: "Think something through with a partner",
		Long: `Think something through. With a message, or one on standard input, dojo answers
once. With none, on a terminal, it holds a conversation.

Your words choose the mode of each reply:

  Mirror          reflects patterns, assumptions and tensions (the default)
  Scout           maps routes and their trade-offs: "what are my options?"
  Gardener        prunes ideas: "help me focus"
  Implementation  plans in five steps at most: "let's build it"

With no model connected, the reply is that mode's worksheet of questions.`,
		Example: `  dojo think
  dojo think "I'm torn between a product and consulting"
  dojo think --continue --decide "Build the product" --because "two clients asked for it"`,
		RunE: func(cmd *cobra.Command, args []string) error { return s.think(cmd.Context(), args, opts, req) },
	}
	opts.addFlags(cmd)
	cmd.Flags().StringVar((*string)(&req.Mode), "mode", "", "reply in this `MODE`: mirror, scout, gardener or implementation")
	cmd.Flags().StringVar(&req.Stake, "stake", "", "set what is at stake to `TEXT`")
	cmd.Flags().StringArrayVar(&req.Perspectives, "perspective", nil, "add `TEXT` as an idea or view of your own (repeatable)")
	cmd.Flags().StringVar(&req.Decision, "decide", "", "record `TEXT` as a decision")
	cmd.Flags().StringVar(&req.Because, "because", "", "give `TEXT` as the reason for --decide")
	cmd.Flags().IntVar(&req.Challenge, "challenge", 0, "challenge the assumption with number `N`")
	return cmd
}

func (s *session) think(ctx context.Context, args []string, opts threadOptions, req think.Request) (err error) {
	if req.Mode != "" {
		if req.Mode, err = packet.ParseMode(string(req.Mode)); err != nil {
			return err
		}
	}
	if req.Message, err = s.readMessage(ctx, args); err != nil {
		return err
	}
	interactive := len(args) == 0 && s.canAsk() && !s.json
	if !interactive && req.Empty() {
		return fault.Input("usage",
			"there is no message: give one as an argument or on standard input, or run `dojo think` on a terminal")
	}
	thread, err := s.openThread(ctx, opts)
	if err != nil {
		return err
	}
	if interactive {
		return s.converse(ctx, thread, req)
	}
	stop := s.err.spin("Thinking")
	reply, err := thread.Say(ctx, req)
	stop()
	if reply.Detail != nil {
		s.warnAll(reply.Warnings)
		s.show(reply, func(p *printer) { p.onlyReply(reply, thread.Saved()) })
	}
	return err
}

func (s *session) openThread(ctx context.Context, opts threadOptions) (*think.Thread, error) {
	partner, err := s.app.Partner(ctx, opts.agent, s.consent(ctx, "No model is connected, and an agent can stand in for one. "))
	if err == nil && opts.resume {
		opts.id, err = partner.Store.Latest()
	}
	if err != nil {
		return nil, err
	}
	return partner.Open(opts.id, !opts.noSave)
}

// readMessage returns the arguments or, if there are none or just "-", what is piped in.
func (s *session) readMessage(ctx context.Context, args []string) (string, error) {
	message := strings.Join(args, " ")
	piped := len(args) == 0 && !isTerminal(s.in)
	if message != "-" && !piped {
		return message, nil
	}
	return interruptibly(ctx, func() (string, error) {
		text, err := plaintext.Read(s.in, think.MaxMessage)
		if err != nil {
			return "", fault.Input("usage", "cannot read the message: %w", err)
		}
		return string(text), nil
	})
}

func (s *session) warnAll(warnings []string) {
	for _, warning := range warnings {
		s.warn(warning)
	}
}
