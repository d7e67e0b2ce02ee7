package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/think/supervisor"
)

func (s *session) newAsk() *cobra.Command {
	var opts threadOptions
	cmd := &cobra.Command{
		Use:   "ask TEXT",
		Short: "Send a question to the thinking partner or the librarian",
		Long: `Send a question to whichever agent suits it: the thinking partner, or the
librarian, which searches your saved sessions and project documents.

A model makes the choice. With no model, or when it fails, keywords do.`,
		Example: `  dojo ask "What did I decide about pricing?"
  dojo ask "What are my options for hosting?"`,
		RunE: func(cmd *cobra.Command, args []string) error { return s.askAgents(cmd.Context(), args, opts) },
	}
	opts.addFlags(cmd)
	return cmd
}

func (s *session) askAgents(ctx context.Context, args []string, opts threadOptions) error {
	text, err := s.readMessage(ctx, args)
	if err != nil {
		return err
	}
	thread, err := s.openThread(ctx, opts)
	if err != nil {
		return err
	}
	router, err := s.app.Supervisor(ctx)
	if err != nil {
		return err
	}
	stop := s.err.spin("Asking")
	answer, err := router.Ask(ctx, thread, text)
	stop()
	if answer.Reply != nil {
		s.warnAll(answer.Warnings)
	} else if err != nil {
		return err
	}
	s.show(answer, func(p *printer) {
		p.linef("%s %s", p.paint(strong, answer.AgentName), p.paint(quiet, "· "+firstLine(answer.Reasoning)))
		if answer.Reply != nil {
			p.onlyReply(*answer.Reply, thread.Saved())
		} else {
			p.excerpts(answer.Excerpts)
		}
	})
	return err
}

func (p *printer) excerpts(excerpts []supervisor.Excerpt) {
	next := "dojo session list"
	for i, e := range excerpts {
		p.blank()
		p.prose(fmt.Sprintf("%d. ", i+1), plain, e.Text)
		source := fmt.Sprintf("%s %s, %s", e.Kind, e.Source, e.Where)
		if e.Title != "" {
			source += " · " + firstLine(e.Title)
		}
		p.linef("   %s", p.paint(quiet, source))
		if i == 0 && e.Kind == "session" {
			next = "dojo session show " + shellWord(e.Source)
		}
	}
	if len(excerpts) == 0 {
		p.linef("\nNothing in your sessions or project documents matches.")
	}
	p.next(next)
}
