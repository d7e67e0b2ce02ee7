package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/display"
)

// canAsk reports whether a person is there to answer.
func (s *session) canAsk() bool { return isTerminal(s.in) && isTerminal(s.err.w) }

// confirm asks a question whose answer is no unless the person says yes.
func (s *session) confirm(ctx context.Context, question string) (bool, error) {
	s.err.redraw(display.Drop(question)+" [y/N] ", nil)
	answer, err := interruptibly(ctx, func() (string, error) {
		// A terminal gives one line to each read, so nothing typed ahead is lost.
		line := make([]byte, 1024)
		n, _ := s.in.Read(line) // the end of input counts as no
		return strings.ToLower(strings.TrimSpace(string(line[:n]))), nil
	})
	if err != nil {
		s.err.blank()
		return false, fmt.Errorf("waiting for an answer: %w", err)
	}
	return answer == "y" || answer == "yes", nil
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
	return func(question string) (bool, error) { return s.confirm(ctx, why+question) }
}

// aside returns the printer for messages that are not results: standard error with --json, else standard output.
func (s *session) aside() *printer {
	if s.json {
		return s.err
	}
	return s.out
}
