package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/display"
)

// canAsk reports whether a person is there to answer.
func (s *session) canAsk() bool {
	in, isFile := s.in.(*os.File)
	err, errIsFile := s.err.w.(*os.File)
	return isFile && errIsFile && term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(err.Fd()))
}

// confirm asks a question whose answer is no unless the person says yes.
func (s *session) confirm(ctx context.Context, question string) (bool, error) {
	s.err.redraw(display.Drop(question)+" [y/N] ", nil)
	answered := make(chan string, 1)
	go func() {
		// A terminal gives one line to each read, so nothing typed ahead is lost.
		line := make([]byte, 1024)
		n, _ := s.in.Read(line) // the end of input counts as no
		answered <- strings.ToLower(strings.TrimSpace(string(line[:n])))
	}()
	select {
	case answer := <-answered:
		return answer == "y" || answer == "yes", nil
	case <-ctx.Done():
		s.err.blank()
		return false, fmt.Errorf("waiting for an answer: %w", context.Cause(ctx))
	}
}

// agree returns true if the --yes flag was given. Otherwise it asks, and returns false if nobody can be asked.
func (s *session) agree(ctx context.Context, yes bool, question string) (bool, error) {
	if yes || !s.canAsk() {
		return yes, nil
	}
	return s.confirm(ctx, question)
}

// consent returns the way to ask whether dojo may spend on an agent CLI that it
// has found, or nil if nobody is there to ask. why goes before the question.
func (s *session) consent(ctx context.Context, why string) agent.Asker {
	if !s.canAsk() {
		return nil
	}
	return func(p agent.Provider) (bool, error) {
		const question = "%sLet dojo use %s, for tasks and for thinking, now and later? It bills to %s."
		return s.confirm(ctx, fmt.Sprintf(question, why, p.Name, p.Billing))
	}
}

// aside returns the printer for messages that are not results: standard error with --json, else standard output.
func (s *session) aside() *printer {
	if s.json {
		return s.err
	}
	return s.out
}
