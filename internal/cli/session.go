package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/think/packet"
)

func (s *session) newSession() *cobra.Command {
	list := func(*cobra.Command, []string) error { return s.sessionList() }
	cmd := &cobra.Command{
		Use:   "session",
		Short: "List, show, export, import, trace and delete thinking sessions",
		Long:  "List, show, export, import, trace and delete thinking sessions. An id may be shortened to a unique prefix.",
		Args:  cobra.NoArgs,
		RunE:  list,
	}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List sessions, the latest first", Args: cobra.NoArgs, RunE: list},
		s.onSession("show", "Show a session's conversation and packet", s.sessionShow),
		s.newSessionExport(),
		s.newSessionImport(),
		s.onSession("trace", "Draw what happened in each turn, with tokens and cost", s.sessionTrace),
		&cobra.Command{
			Use: "delete ID", Short: "Delete a session for good", Args: needsOne("the id of a session"),
			RunE: func(cmd *cobra.Command, args []string) error { return s.sessionDelete(cmd.Context(), args[0]) },
		},
	)
	return cmd
}

// onSession returns a command that reads one session.
func (s *session) onSession(name, short string, run func(packet.Session) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " ID", Short: short, Args: needsOne("the id of a session"),
		RunE: func(_ *cobra.Command, args []string) error {
			store, err := s.app.Sessions()
			if err != nil {
				return err
			}
			found, err := store.Get(args[0])
			if err != nil {
				return err
			}
			return run(found)
		},
	}
}

// A sessionRef is the result of a command that acts on one session.
type sessionRef struct {
	ID string `json:"session_id"`
}

func (s *session) sessionList() error {
	store, err := s.app.Sessions()
	if err != nil {
		return err
	}
	sessions, err := store.List(func(err error) { s.warn(err.Error()) })
	if err != nil {
		return err
	}
	headers := []packet.Header{}
	for _, found := range sessions {
		headers = append(headers, found.Packet.Session)
	}
	s.show(map[string][]packet.Header{"sessions": headers}, func(p *printer) {
		var rows [][]painted
		for _, h := range headers {
			rows = append(rows, []painted{
				p.paint(strong, firstLine(h.ID)), p.paint(quiet, localTime(h.UpdatedAt)),
				p.paint(plain, string(h.Mode)), p.paint(plain, firstLine(h.Title)),
			})
		}
		p.table(rows)
		if len(rows) > 0 {
			p.next("dojo session show ID")
			return
		}
		p.linef("There are no sessions yet.")
		p.next("dojo think")
	})
	return nil
}

func (s *session) sessionShow(found packet.Session) error {
	id := found.Packet.Session.ID
	s.show(struct {
		sessionRef
		Packet packet.Packet `json:"packet"`
		Turns  []packet.Turn `json:"turns"`
	}{sessionRef{id}, found.Packet, found.Turns}, func(p *printer) {
		p.packet(found.Packet)
		if len(found.Turns) > 0 {
			p.linef("\n%s", p.paint(strong, "Conversation"))
		}
		for _, turn := range found.Turns {
			if turn.Message != "" {
				p.prose("  › ", plain, turn.Message)
			}
			summary, _, _ := strings.Cut(turn.Reply, "\n")
			if summary == "" {
				p.prose("    ", quiet, "(no reply)")
			} else {
				p.prose("    ", quiet, string(turn.Mode)+": "+summary)
			}
		}
		p.next("dojo think --session " + shellWord(id))
	})
	return nil
}

func (s *session) sessionDelete(ctx context.Context, id string) error {
	store, err := s.app.Sessions()
	if err != nil {
		return err
	}
	if id, err = store.Delete(ctx, id); err != nil {
		return err
	}
	s.show(sessionRef{id}, func(p *printer) {
		p.linef("Deleted the session %s.", id)
		p.next("dojo session list")
	})
	return nil
}
